#pragma once

namespace weft::cli {

/// With small pages, a quarter of a short query's time goes to faults. Large ones can hold 50 MB more than is in use.
void use_large_pages();

}  // namespace weft::cli
