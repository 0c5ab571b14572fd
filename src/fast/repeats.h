#ifndef TRIMREG_FAST_REPEATS_H
#define TRIMREG_FAST_REPEATS_H

#include <optional>

#include "trimmed/table.h"

namespace trimreg {

// Gives repeated rows and whole case weights one form, so that both get the very same search.
// Equal rows become one weighted row, in order of first appearance. But weights slow the kernels,
// so where merging saves under a fifth of the rows, the form is that of the repeats.
// Nothing, if the table is in that form already, or if a row may be covered in part.
std::optional<Table> standard_repeats(TableView table, double covered, Engine& engine);

}  // namespace trimreg

#endif
