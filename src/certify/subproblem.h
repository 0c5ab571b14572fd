#ifndef TRIMREG_CERTIFY_SUBPROBLEM_H
#define TRIMREG_CERTIFY_SUBPROBLEM_H

#include <memory>
#include <vector>

#include "certify/goal.h"

namespace trimreg {

struct Node;
using Stack = std::vector<Node>;

// A set of fits still to be searched: a box of coefficients, or a choice among rows.
class Subproblem {
 public:
  Subproblem() = default;
  Subproblem(const Subproblem&) = default;
  Subproblem(Subproblem&&) = default;
  Subproblem& operator=(const Subproblem&) = delete;
  Subproblem& operator=(Subproblem&&) = delete;
  virtual ~Subproblem() = default;

  // Pushes nodes that cover this one, which `node` owns, and returns the work done.
  virtual double expand(Node node, Incumbent& best, Stack& stack) = 0;
};

struct Node {
  double bound = 0;
  std::unique_ptr<Subproblem> subproblem;  // null where the bound closes it
  std::size_t memory = 0;

  [[nodiscard]] std::size_t bytes() const { return memory + 128; }
};

// The rows of a region, by their positions in the goal's table.
struct OpenRow {
  std::size_t row = 0;
  bool may_be_positive = true;  // its residual
  bool may_be_negative = true;
};

struct RowSides {
  RowList inside;             // covered throughout
  std::vector<OpenRow> open;  // those that may fix the optimum, the worst fitted first
};

}  // namespace trimreg

#endif
