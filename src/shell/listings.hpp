// The commands that start with `\d`. A pattern has `*` and `?`, and matches in any letter case.
#pragma once

#include <string_view>

namespace weft::shell {

struct Interpreter;

/// The columns of what a name, a file in quotes or a pattern stands for. Without any, a list of all relations.
void describe_relations(Interpreter& shell, std::string_view operand);

void list_tables(Interpreter& shell, std::string_view pattern);
void list_views(Interpreter& shell, std::string_view pattern);
void list_attached(Interpreter& shell, std::string_view pattern);
void list_functions(Interpreter& shell, std::string_view pattern);

}  // namespace weft::shell
