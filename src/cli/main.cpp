#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/detached.hpp"
#include "base/error.hpp"
#include "base/passwords.hpp"
#include "base/text.hpp"
#include "cli/allocator.hpp"
#include "cli/arguments.hpp"
#include "cli/profiles.hpp"
#include "cli/watcher.hpp"
#include "engine/session.hpp"
#include "server/serve.hpp"
#include "shell/printer.hpp"
#include "shell/progress_bar.hpp"
#include "shell/shell.hpp"
#include "shell/terminal.hpp"

namespace weft::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kBadUsage = 2;
constexpr int kFailedAnalysis = 3;
constexpr int kFailedExecution = 4;
constexpr int kBadEnvironment = 5;
constexpr int kSignalled = 128;

int status_for(const Error& failure, bool tells_apart) {
  if (failure.kind() == ErrorKind::Usage) return kBadUsage;
  if (!tells_apart) return kFailed;
  switch (failure.kind()) {
    case ErrorKind::Assertion: return kFailed;
    case ErrorKind::Environment: return kBadEnvironment;
    case ErrorKind::Syntax: return kFailedAnalysis;
    case ErrorKind::File:
    case ErrorKind::BadData:
    case ErrorKind::Connection:
    case ErrorKind::Source:
    case ErrorKind::Timeout: return kFailedExecution;
    default: return failure.is_from_analysis() ? kFailedAnalysis : kFailedExecution;
  }
}

void report(std::string_view message) { std::fputs((without_passwords(message) + '\n').c_str(), stderr); }

std::string read_script(const Arguments& arguments) {
  if (arguments.query) return *arguments.query;
  std::string script =
      arguments.file && arguments.file != "-" ? read_all(*arguments.file) : read_all(STDIN_FILENO, "standard input");
  if (script.starts_with("\xEF\xBB\xBF")) script.erase(0, 3);
  return script;
}

/// What goes down a pipe may come out on the terminal too.
bool may_reach_terminal(int descriptor) {
  struct stat status{};
  return isatty(descriptor) == 1 || (fstat(descriptor, &status) == 0 && S_ISFIFO(status.st_mode));
}

void run_script(Engine& engine, const std::string& script, const Arguments& arguments, const OutputFile* file,
                CancelToken& cancel) {
  Session& session = session_of(engine);
  shell::ProgressBar bar(engine, !arguments.quiet);
  const auto tell = [&](const std::string& message) { bar.make_way("\n", [&] { report(message); }); };
  Receiver output;
  output.write = [&, is_seen = !file && may_reach_terminal(STDOUT_FILENO)](std::string_view text) {
    const auto write = [&] { file ? file->write(text) : write_all(STDOUT_FILENO, text, "standard output"); };
    is_seen ? bar.make_way(text, write) : write();
  };
  if (!arguments.quiet) output.warn = [&](std::string_view message) { tell(fmt::format("warning: {}", message)); };
  if (arguments.timing) output.statement_done = [&](double seconds) { tell(fmt::format("time: {:.3f} s", seconds)); };
  if (!file && isatty(STDOUT_FILENO) == 1) {
    output.make_writer = [&](const Command& command, const Schema& schema) {
      const TableFit fit{.width = shell::columns_of(STDOUT_FILENO), .for_whole_rows = "a pipe or another --format"};
      return shell::make_fitted_writer(command, schema, session.settings().current(), fit);
    };
  }
  if (arguments.trino_catalogs) return engine.write_trino_catalogs(*arguments.trino_catalogs, output);
  if (arguments.checks_layout) return session.check_layout(output, cancel);
  session.run(script, output, cancel, arguments.file.value_or("query"));
}

/// What they waste would matter under a limit, in a server or in the shell. A federation's queries hold few rows, and
/// lose more by clearing them.
bool gains_by_large_pages(const Arguments& arguments) {
  return arguments.federations.empty() && !arguments.server && !arguments.starts_shell &&
         std::ranges::none_of(arguments.settings, [](const auto& each) { return each.first == "memory-limit"; });
}

int run(const Arguments& arguments) {
  if (gains_by_large_pages(arguments)) use_large_pages();
  if (arguments.folder && chdir(arguments.folder->c_str()) != 0)
    throw error(ErrorKind::Usage, "cannot work in {}: {}", printable(*arguments.folder), std::strerror(errno));
  Engine engine;
  if (arguments.profile) {
    for (const auto& [name, value] : read_profile(*arguments.profile)) engine.define(name, value);
  }
  for (const auto& [name, value] : arguments.placeholders) engine.define(name, value);
  for (const auto& [name, value] : arguments.named_parameters) engine.set_parameter(name, value);
  for (const Input& input : arguments.inputs)
    engine.bind_input(input.name, input.location, input.format, input.heading);
  for (const auto& [name, value] : arguments.settings) engine.set(name, value);
  for (const std::string& path : arguments.catalogs) engine.load_catalog(path);
  for (const auto& [name, address] : arguments.sources) engine.attach(name, address);
  if (!arguments.federations.empty()) engine.load_federation(arguments.federations);
  for (const auto& [graph, path] : arguments.graphs) engine.add_rdf(path, graph);
  engine.set_parameters({arguments.parameters.begin(), arguments.parameters.end()});
  if (arguments.starts_shell) {
    const int signal = shell::run(engine, {"Weft " WEFT_VERSION, arguments.output, arguments.quiet, arguments.timing});
    return signal == 0 ? 0 : kSignalled + signal;
  }
  const std::string script = read_script(arguments);
  CancelToken cancel;
  if (arguments.server) {
    if (!script.empty()) run_script(engine, script, arguments, nullptr, cancel);
    server::serve(engine, *arguments.server);
    return 0;
  }

  const Watcher watcher(cancel, !arguments.output);
  std::optional<OutputFile> file;
  if (arguments.output) file.emplace(*arguments.output);
  try {
    run_script(engine, script, arguments, file ? &*file : nullptr, cancel);
  } catch (const Error& failure) {
    if (failure.kind() == ErrorKind::OutputClosed || watcher.signal() == SIGPIPE) return kSignalled + SIGPIPE;
    if (failure.kind() == ErrorKind::Assertion && file) file->commit();
    if (watcher.signal() == 0) throw;
    report(failure.what());
    return kSignalled + watcher.signal();
  }
  if (file) file->commit();
  return 0;
}

int run_and_report(int argc, char** argv) {
  Arguments arguments;
  try {
    arguments = parse_arguments(argc, argv);
    if (arguments.reply.empty()) return run(arguments);
    write_all(STDOUT_FILENO, arguments.reply, "standard output");
    return 0;
  } catch (const Error& failure) {
    report(failure.what());
    return status_for(failure, arguments.tells_failures_apart);
  } catch (const std::bad_alloc&) {
    report(no_more_memory().what());
    return kFailed;
  } catch (const std::exception& failure) {
    report(fmt::format("error: {}", failure.what()));
    return kFailed;
  }
}

}  // namespace
}  // namespace weft::cli

int main(int argc, char** argv) {
  // Both come back as errors of the write.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // libmongoc would keep counters in /dev/shm, leave them there if killed, and warn a later process with the same id.
  setenv("MONGOC_DISABLE_SHM", "1", 0);
  const int status = weft::cli::run_and_report(argc, argv);
  if (weft::has_detached_work()) _exit(status);
  return status;
}
