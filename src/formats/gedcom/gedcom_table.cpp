#include "formats/gedcom/gedcom_table.hpp"

#include "catalog/memory_rows.hpp"
#include "formats/gedcom/records.hpp"
#include "io/plain_text.hpp"
#include "types/calendar_text.hpp"
#include "types/scalar_text.hpp"
#include "vector/any_values.hpp"

namespace weft::gedcom {
namespace {

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words = split(text, " ");
  std::erase(words, "");
  return words;
}

/// Empty unless the text names one day, as `2 JAN 1900` does.
std::optional<int64_t> exact_day(std::string_view text) {
  take_prefix(text, "@#DGREGORIAN@");
  const std::vector<std::string_view> words = words_of(text);
  int64_t day = 0;
  int64_t year = 0;
  const bool is_exact = words.size() == 3 && parse_integer(words[0], day) == Fault::None &&
                        parse_integer(words[2], year) == Fault::None && year > 0 &&
                        make_date(year, month_named(words[1]), day, day) == Fault::None;
  return is_exact ? std::optional(day) : std::nullopt;
}

/// Writes a record as a document, with a member for each column that it has a value for.
class RowWriter {
 public:
  explicit RowWriter(std::string& bytes) : out_(bytes) { out_.object(); }

  void individual(const Node& record) {
    text("id", record.id);
    if (const Node* name = record.find("NAME")) {
      // The surname stands between slashes.
      const std::vector<std::string_view> parts = split(name->value, "/");
      text("name", join(words_of(join(parts, " ", std::identity())), " ", std::identity()));
      text("surname", parts.size() > 1 ? parts[1] : value_of(*name, "SURN"));
    }
    text("sex", value_of(record, "SEX"));
    event("birth", record.find("BIRT"));
    event("death", record.find("DEAT"));
  }

  void family(const Node& record) {
    text("id", record.id);
    text("husband", without_marks(value_of(record, "HUSB")));
    text("wife", without_marks(value_of(record, "WIFE")));
    out_.member("children", [&] {
      out_.array();
      for (const Node& line : record.children) {
        if (line.tag == "CHIL") text({}, without_marks(line.value));
      }
    });
  }

 private:
  static std::string_view value_of(const Node& node, std::string_view tag) {
    const Node* found = node.find(tag);
    return found ? trim(found->value) : "";
  }

  void text(std::string_view key, std::string_view value) {
    if (!trim(value).empty()) out_.member(key, [&] { out_.text(trim(value)); });
  }

  void event(std::string_view key, const Node* node) {
    if (!node) return;
    out_.member(key, [&] {
      out_.object();
      if (const std::optional<int64_t> day = exact_day(value_of(*node, "DATE")))
        out_.member("date", [&] { out_.date(*day); });
      text("text", value_of(*node, "DATE"));
      text("place", value_of(*node, "PLAC"));
    });
  }

  AnyWriter out_;
};

Schema columns_of(bool has_families) {
  constexpr TypeId kText = TypeId::Text;
  if (has_families) return {{"id", kText}, {"husband", kText}, {"wife", kText}, {"children", Type::list(kText)}};
  const Type event = Type::structure({{"date", TypeId::Date}, {"text", kText}, {"place", kText}});
  return {{"id", kText}, {"name", kText}, {"surname", kText}, {"sex", kText}, {"birth", event}, {"death", event}};
}

/// It is read at once: a family tree is small.
class GedcomTable final : public FileTable {
 public:
  GedcomTable(const FileSpec& spec, bool has_families) : FileTable(spec), has_families_(has_families) {
    Column rows(Type::structure(columns_of(has_families)));
    for (const Field& field : rows.type().fields()) add_column({field.name, field.type});
    std::string bytes;
    read_records(plain_text(spec.file, spec.option("encoding"), spec.cancel), spec.cancel, [&](const Node& record) {
      if (record.tag != (has_families ? "FAM" : "INDI")) return;
      RowWriter writer(bytes.erase());
      has_families ? writer.family(record) : writer.individual(record);
      store_any(Any(bytes), rows, rows.add_row(), Conversion::SameKind);
    });
    rows_ = share(std::move(rows));
  }

  std::string identity() const override { return FileTable::identity() + (has_families_ ? " families" : ""); }
  std::optional<double> row_count() const override { return rows_->size(); }
  ColumnStatistics statistics(size_t /*column*/) const override { return {}; }

  std::unique_ptr<RowSource> scan(std::span<const Scan::Item> items, const ReadContext& context) const override {
    Batch batch{.size = rows_->size()};
    for (const Scan::Item& item : items) batch.columns.emplace_back(rows_->shared_child(item.index));
    return read_batches(std::make_shared<const std::vector<Batch>>(1, std::move(batch)), context);
  }

 private:
  bool has_families_;
  ColumnPtr rows_;  // of structs
};

}  // namespace

std::shared_ptr<const FileTable> open_table(const FileSpec& spec) {
  spec.allow_options({"records", "encoding"});
  return std::make_shared<GedcomTable>(spec, spec.choice("records", {"individuals", "families"}) == 1);
}

}  // namespace weft::gedcom
