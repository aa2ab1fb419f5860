#include "shell/interpreter.hpp"

#include <filesystem>

#include "base/plural.hpp"
#include "base/scoped.hpp"
#include "engine/setting_values.hpp"
#include "shell/commands.hpp"
#include "shell/pieces.hpp"
#include "shell/progress_bar.hpp"
#include "types/iri.hpp"

namespace weft::shell {
namespace {

/// A failure of the script that was run, shown in the text that the user knows, where it starts `shift` bytes later.
Error relocated(const Error& failure, std::string_view name, std::string_view script, std::string_view text,
                ptrdiff_t shift) {
  const Span span = failure.span();
  if (span.length == 0 || span.offset > script.size() || span.offset + shift < 0) return failure;
  std::string_view others = failure.excerpt();
  others.remove_suffix(std::min(others.size(), excerpt(name, script, span).size() + 1));
  Error bare = Error(failure.kind(), failure.message()).hint(failure.advice());
  if (!others.empty()) bare = bare.showing(std::string(others));
  return locate(bare.at({static_cast<uint32_t>(span.offset + shift), span.length}), name, text);
}

/// Gives a setting another value for as long as it lives.
class ScopedSetting {
 public:
  ScopedSetting(SessionSettings& settings, std::string name, const std::string& value)
      : settings_(settings), name_(std::move(name)), before_(settings.show(name_).text) {
    settings_.override_with(name_, value);
  }
  ScopedSetting(const ScopedSetting&) = delete;
  ScopedSetting& operator=(const ScopedSetting&) = delete;
  ~ScopedSetting() {
    try {
      settings_.override_with(name_, before_);
    } catch (const Error&) {
      settings_.override_with(name_, std::nullopt);
    }
  }

 private:
  SessionSettings& settings_;
  std::string name_;
  std::string before_;
};

}  // namespace

void Interpreter::run_input(std::string input) {
  unfinished.clear();
  terminal.take_interrupt();
  for (std::string_view rest = input; !rest.empty() && !is_over;) {
    const Piece piece = first_piece(rest, language());
    rest.remove_prefix(piece.end);
    if (piece.kind != Piece::Kind::Statement && piece.kind != Piece::Kind::Blank) unfinished = piece.statement;
    if (piece.kind == Piece::Kind::Unfinished) return;
    try {
      if (piece.kind == Piece::Kind::Statement) run_statement(last_statement = piece.statement, {});
      if (piece.kind == Piece::Kind::Command) run_command(*this, piece.command);
    } catch (...) {
      if (!report_failure()) return unfinished.clear();
    }
    if (terminal.take_interrupt()) return unfinished.clear();
    if (!unfinished.empty()) {
      if (!unfinished.ends_with('\n')) unfinished += '\n';
      rest = input = std::exchange(unfinished, {}).append(rest);
    }
  }
}

bool Interpreter::report_failure() {
  try {
    throw;
  } catch (const Error& failure) {
    const bool is_cancelled = failure.kind() == ErrorKind::Cancelled;
    // The terminal has echoed the key.
    if (is_cancelled) terminal.control("\r\x1b[K");
    printer.tell(failure.what());
    return !is_cancelled;
  } catch (const std::exception& failure) {
    printer.tell(fmt::format("error: {}", failure.what()));
    return true;
  }
}

void Interpreter::run_file(const std::string& path) {
  constexpr size_t kMostOpenFiles = 32;
  if (open_files == kMostOpenFiles)
    throw error(ErrorKind::LimitExceeded, "files are included more than {} levels deep", kMostOpenFiles);
  const Scoped deeper(open_files, open_files + 1);
  const Scoped set_aside(unfinished, std::string());
  if (std::error_code ignored; std::filesystem::is_other(path, ignored))
    throw error(ErrorKind::File, "{} is not a regular file", printable(path));
  const std::string bytes = read_all(path);
  std::string_view content = bytes;
  take_prefix(content, "\xEF\xBB\xBF");
  const Origin origin{path, content};
  const std::optional<std::string> own_language = language_of_file(path);
  if (!own_language) return run_pieces(origin);
  const ScopedSetting in_language(session.settings(), "lang", *own_language);
  const ScopedSetting based(session.settings(), "base", file_iri(path));
  // The algebra's statements come in any order, and SPARQL has one to a file.
  language() == Language::Sql ? run_pieces(origin) : run_statement(content, origin);
}

void Interpreter::run_pieces(const Origin& origin) {
  for (std::string_view rest = origin.file; !rest.empty() && !is_over;) {
    if (terminal.take_interrupt())
      throw error(ErrorKind::Cancelled, "the rest of {} was cancelled", printable(origin.name));
    const Piece piece = first_piece(rest, language());
    rest.remove_prefix(piece.end);
    if (piece.kind != Piece::Kind::Blank && !piece.statement.empty()) run_statement(piece.statement, origin);
    if (piece.kind == Piece::Kind::Command && (piece.command != "\\g" || piece.statement.empty()))
      run_command(*this, piece.command);
  }
}

void Interpreter::run_statement(std::string_view text, const Origin& origin) {
  const Language language = this->language();
  const Prefixes::Prologue prologue = language == Language::Sparql ? prefixes.learn(text) : Prefixes::Prologue();
  if (prologue.is_all) {
    if (!prologue.base.empty()) session.settings().override_with("base", prologue.base);
    return;
  }
  const std::string lead = language == Language::Sparql ? prefixes.missing_from(text) : "";
  const std::string script = lead + std::string(text);
  try {
    execute(script, origin);
  } catch (const Error& failure) {
    const std::string_view whole = origin.file.empty() ? text : origin.file;
    if (whole == script) throw;
    throw relocated(failure, origin.name, script, whole, text.data() - whole.data() - std::ssize(lead));
  }
  if (language == Language::Algebra)
    session.algebra().change_library([&](algebra::Library& library) { library.add_definitions(origin.name, script); });
}

void Interpreter::execute(std::string_view script, const Origin& origin) {
  constexpr std::chrono::seconds kTimeToCount(1);
  const Settings& settings = session.settings().current();
  ProgressBar bar(engine, !options.is_quiet);
  const auto write = [&](std::string_view text) {
    bar.make_way(printer.is_on_terminal() ? text : "\n", [&] { printer.write(text); });
  };
  const auto tell = [&](const std::string& message) { bar.make_way("\n", [&] { printer.tell(message); }); };
  Receiver receiver;
  receiver.write = write;
  if (!options.is_quiet) receiver.warn = [&](std::string_view message) { tell(fmt::format("warning: {}", message)); };
  receiver.make_writer = [&](const Command& command, const Schema& schema) {
    const ResultFormat format = command.copy ? command.copy->style.format : settings.format.value_or(ResultFormat::Csv);
    if (format == ResultFormat::Parquet && !command.explain) throw parquet_needs_copy();
    TableFit fit = printer.fit();
    // A script in the algebra may have further queries.
    if (origin.file.empty() || settings.language != Language::Algebra) fit.patience = kTimeToCount;
    return make_fitted_writer(command, schema, settings, fit);
  };

  const auto start = std::chrono::steady_clock::now();
  Outcome outcome;
  terminal.run([&](CancelToken& cancel) {
    try {
      outcome = session.run(script, receiver, cancel, origin.name);
    } catch (const TableIsFull& table) {
      write(table.what());
    }
  });
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  if (const uint64_t rows = outcome.stored_rows; rows > 0 && origin.file.empty() && !options.is_quiet)
    tell(quantity(rows, "row") + " stored");
  if (options.shows_time) tell(fmt::format("time: {:.3f} s", time.count()));
}

}  // namespace weft::shell
