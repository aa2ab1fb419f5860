// The entries to the algebra front end.
#pragma once

#include "frontend/algebra/context.hpp"
#include "frontend/scope/command.hpp"
#include "frontend/scope/queries.hpp"

namespace weft::algebra {

/// Finds the errors that a script and its imports have wherever no source needs to be opened to see them, also in what
/// no query reaches. So a faulty script prints nothing.
void analyze(const File& script, Context context);

/// The queries of a script: all, or those of a name or a number.
std::vector<NamedQuery> chosen_queries(const File& script, const std::string& choice);

/// With `is_tagged`, each row starts with the query's name.
Command bind_query(const File& script, const NamedQuery& query, bool is_tagged, const Context& context);

/// Whether catalogs or inputs have a relation of this name, or a connection that it starts with.
bool declares(const Library& library, TablePath path);

/// Such a relation, for a query in another language.
BoundTable bind_declared(TablePath path, const Context& context);

/// The one query of a script, for a query in another language. The columns that it is known to have stand beside the
/// document of an open one.
BoundTable bind_as_table(const File& script, const Context& context);

}  // namespace weft::algebra
