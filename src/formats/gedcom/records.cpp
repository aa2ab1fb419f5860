#include "formats/gedcom/records.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "io/block_reader.hpp"
#include "types/scalar_text.hpp"

namespace weft::gedcom {
namespace {

constexpr std::string_view kLineEnds = "\r\n";
constexpr int64_t kDeepestLevel = 3;  // that of the continuation of an event's place

/// Takes a word and the one space after it.
std::string_view take_word(std::string_view& line) {
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  const std::string_view word = line.substr(0, line.find_first_of(" \t"));
  line.remove_prefix(std::min(word.size() + 1, line.size()));
  return word;
}

class Reader {
 public:
  explicit Reader(FunctionRef<void(const Node&)> take) : take_(take) {}

  bool has_records() const { return has_records_; }

  void add(std::string_view line) {
    int64_t level = 0;
    if (parse_integer(take_word(line), level) != Fault::None || level < 0 || level > kDeepestLevel) return;
    if (level == 0) finish();
    if (level > std::ssize(open_)) return;
    open_.resize(static_cast<size_t>(level));
    std::string_view word = take_word(line);
    Node node{word.starts_with('@') ? std::string(without_marks(std::exchange(word, take_word(line)))) : ""};
    node.tag = upper_case(word);
    node.value = line;
    if (level == 0) {
      open_.push_back(&(record_ = std::move(node)));
      has_records_ |= record_.tag == "HEAD" || !record_.id.empty();
    } else if (node.tag == "CONC" || node.tag == "CONT") {
      open_.back()->value += (node.tag == "CONT" ? "\n" : "") + node.value;
    } else {
      open_.push_back(&open_.back()->children.emplace_back(std::move(node)));
    }
  }

  void finish() {
    if (!open_.empty()) take_(record_);
    open_.clear();
  }

 private:
  FunctionRef<void(const Node&)> take_;
  Node record_;
  std::vector<Node*> open_;  // the last line of each level
  bool has_records_ = false;
};

}  // namespace

const Node* Node::find(std::string_view wanted) const {
  const auto found = std::ranges::find(children, wanted, &Node::tag);
  return found == children.end() ? nullptr : &*found;
}

std::string_view without_marks(std::string_view pointer) {
  pointer = trim(pointer);
  return pointer.size() > 1 && pointer.starts_with('@') && pointer.ends_with('@')
             ? pointer.substr(1, pointer.size() - 2)
             : pointer;
}

void read_records(const std::shared_ptr<const InputFile>& file, const CancelToken& cancel,
                  FunctionRef<void(const Node&)> take) {
  BlockReader blocks(
      file, {text_start(*file), file->size()}, [](std::string_view text) { return text.find_last_of(kLineEnds) + 1; },
      "a line of GEDCOM is short");
  Reader reader(take);
  while (const std::optional<Block> block = blocks.next()) {
    cancel.check();
    for (std::string_view rest = block->text; !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find_first_of(kLineEnds));
      reader.add(line);
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    }
  }
  reader.finish();
  if (!reader.has_records())
    throw error(ErrorKind::BadData, "{} is not GEDCOM: it has no record", printable(file->path()));
}

}  // namespace weft::gedcom
