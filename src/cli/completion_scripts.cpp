#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/manual.hpp"

namespace weft::cli {
namespace {

/// With a backslash before each of the specials.
std::string escaped(std::string_view text, std::string_view specials) {
  std::string out;
  for (const char c : text) (out += specials.find(c) == std::string_view::npos ? "" : "\\") += c;
  return out;
}

std::vector<std::string> names_of(const OptionEntry& option) {
  return option.short_name.empty() ? std::vector{option.long_name} : std::vector{option.short_name, option.long_name};
}

std::vector<Usage> subcommands() {
  std::vector<Usage> all(kUsages.begin(), kUsages.end());
  std::erase_if(all, [](const Usage& usage) { return usage.word.empty(); });
  return all;
}

/// Where it gives nothing, bash completes the name of a file.
std::string for_bash(OptionTable options) {
  std::string cases;
  std::vector<std::string> names;
  for (const OptionEntry& option : options) {
    names.push_back(option.long_name);
    if (option.value.empty()) continue;
    const std::string action =
        option.takes_file()      ? ""
        : option.takes_folder()  ? "compopt +o default -o dirnames "
        : option.choices.empty() ? "compopt +o default "
                                 : fmt::format("compopt +o default && _weft_offer -W '{}' ", join(option.choices, " "));
    cases += fmt::format("    {}) {};;\n", join(names_of(option), " | "), action);
  }
  return fmt::format(R"(# shellcheck shell=bash
_weft_offer() {{ mapfile -t COMPREPLY < <(compgen "$@" -- "$word"); }}

_weft() {{
  local word=$2 before=$3
  # An equals sign is a word of its own.
  if [[ $before == = ]]; then before=${{COMP_WORDS[COMP_CWORD - 2]}}; fi
  if [[ $word == = ]]; then word=; fi
  case $before in
{}    *)
      if [[ $word == -* ]]; then
        _weft_offer -W '{}'
      elif ((COMP_CWORD == 1)); then
        compopt -o filenames
        _weft_offer -f -W '{}'
      fi
      ;;
  esac
}}
complete -o default -F _weft weft
)",
                     cases, join(names, " "), join(subcommands(), " ", std::mem_fn(&Usage::word)));
}

std::string for_zsh(OptionTable options) {
  const auto quoted = [](std::string_view text) { return '\'' + replaced(text, "'", "'\\''") + '\''; };
  std::string specs;
  for (const OptionEntry& option : options) {
    const std::string action = option.takes_file()      ? "_weft_place"
                               : option.takes_folder()  ? "_files -/"
                               : option.choices.empty() ? " "
                                                        : fmt::format("({})", join(option.choices, " "));
    const std::string value = option.value.empty() ? "" : fmt::format(":{}:{}", escaped(option.value, ":"), action);
    for (const std::string& name : names_of(option)) {
      const char* joint = value.empty() ? "" : (name == option.long_name ? "=" : "+");
      specs += fmt::format("  {} \\\n",
                           quoted(fmt::format("*{}{}[{}]{}", name, joint, escaped(option.help, "\\[]:$"), value)));
    }
  }
  const auto described = [&](const Usage& usage) { return quoted(fmt::format("{}:{}", usage.word, usage.help)); };
  return fmt::format(R"(#compdef weft

_weft_place() {{
  compset -P '*='
  compset -P 'sqlite:'
  _files
}}

_weft_operand() {{
  local -a subcommands=(
    {}
  )
  local missed=1
  (( CURRENT == 2 )) && _describe subcommand subcommands && missed=0
  _files && missed=0
  return missed
}}

_arguments \
{}  '*:script:_weft_operand'
)",
                     join(subcommands(), "\n    ", described), specs);
}

std::string for_fish(OptionTable options) {
  const auto quoted = [](std::string_view text) { return '\'' + escaped(text, "\\'") + '\''; };
  std::string script;
  for (const Usage& usage : subcommands())
    script += fmt::format("complete -c weft -n 'test (count (commandline -opc)) -eq 1' -a {} -d {}\n", usage.word,
                          quoted(usage.help));
  for (const OptionEntry& option : options) {
    const std::string value = option.value.empty()    ? ""
                              : option.takes_file()   ? " -r"
                              : option.takes_folder() ? " -x -a '(__fish_complete_directories)'"
                                                      : " -x -a " + quoted(join(option.choices, " "));
    script += fmt::format("complete -c weft{} -l {}{} -d {}\n",
                          option.short_name.empty() ? "" : " -s " + option.short_name.substr(1),
                          option.long_name.substr(2), value, quoted(option.help));
  }
  return script;
}

}  // namespace

std::string completion_script(std::string_view shell, OptionTable options) {
  if (shell == "bash") return for_bash(options);
  if (shell == "zsh") return for_zsh(options);
  if (shell == "fish") return for_fish(options);
  throw error(ErrorKind::Usage, "there are completions for bash, zsh and fish, but not for \"{}\"", abbreviate(shell));
}

}  // namespace weft::cli
