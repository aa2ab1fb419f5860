#pragma once

#include <string>
#include <vector>

#include "base/cancel.hpp"
#include "base/function_ref.hpp"
#include "io/file.hpp"

namespace weft::gedcom {

/// A line, with those that stand under it.
struct Node {
  std::string id;  // without its marks
  std::string tag;
  std::string value;  // with the lines that continue it
  std::vector<Node> children;

  /// The first with this tag, or null.
  const Node* find(std::string_view wanted) const;
};

/// Shows each record, to the depth that is of use. It passes over lines that have no level.
void read_records(const std::shared_ptr<const InputFile>& file, const CancelToken& cancel,
                  FunctionRef<void(const Node&)> take);

/// `@I1@` as `I1`.
std::string_view without_marks(std::string_view pointer);

}  // namespace weft::gedcom
