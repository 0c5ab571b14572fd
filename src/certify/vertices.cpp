#include <algorithm>
#include <cmath>
#include <utility>

#include "certify/row_search.h"
#include "certify/triangle.h"

namespace trimreg {
namespace {

// The row's residual is `side` times the last unknown, which only LMS has; for LTA it is 0.
struct Equation {
  std::size_t row;
  double side;
};

struct System {
  const Goal& goal;
  std::size_t unknowns;
  std::vector<Equation> equations;

  [[nodiscard]] Vector values(std::size_t k) const {
    const std::size_t p = goal.table().predictors;
    Vector row(unknowns + 1);
    read_row(goal.table(), equations[k].row, row.data());
    if (unknowns > p) {
      row[p + 1] = std::exchange(row[p], equations[k].side);
    }
    return row;
  }
};

// The vertices that start with the chosen equations, and go on from `next`.
class Vertices : public Subproblem {
 public:
  explicit Vertices(std::shared_ptr<const System> system)
      : system_(std::move(system)), triangle_(system_->unknowns) {}

  double expand(Node node, Incumbent& best, Stack& stack) override {
    const System& system = *system_;
    auto longer = std::make_unique<Vertices>(*this);
    longer->triangle_.add(system.values(next_).data(), 1);
    longer->chosen_.push_back(next_);
    longer->next_ = ++next_;
    const double bound = node.bound;
    if (system.equations.size() - next_ >= system.unknowns - chosen_.size()) {
      stack.push_back(std::move(node));
    }
    if (longer->chosen_.size() < system.unknowns) {
      stack.push_back({bound, std::move(longer), 512});
      return 3000;
    }
    longer->try_vertex(best);
    return static_cast<double>(12000 + 8 * system.goal.table().rows * (system.unknowns + 4));
  }

 private:
  void try_vertex(Incumbent& best) const {
    const Goal& goal = system_->goal;
    const TableView table = goal.table();
    Vector coef = triangle_.solve();
    const double level = coef.back();
    coef.resize(table.predictors);
    goal.offer(coef, best);

    // Rounding can keep the fit from passing through a wild row. The vertex may still be better.
    const auto blurred = [&](std::size_t k) {
      return goal.blurs(system_->equations[k].row, coef, best);
    };
    if (std::none_of(chosen_.begin(), chosen_.end(), blurred)) {
      return;
    }
    Buffer residuals = residuals_of(table, coef, goal.engine());
    Matrix rows(chosen_.size(), chosen_.size());
    for (std::size_t i = 0; i < chosen_.size(); ++i) {
      const Equation& equation = system_->equations[chosen_[i]];
      residuals[equation.row] = equation.side * level;
      const Vector values = system_->values(chosen_[i]);
      for (std::size_t j = 0; j < rows.cols(); ++j) {
        rows(i, j) = values[j];
      }
    }
    TableView ideal = table;
    ideal.data = residuals.data();
    ideal.predictors = 0;
    const double cost = trimmed_cost(ideal, goal.trimming(), {}, goal.engine());
    if (cost < goal.cutoff(best) && goal.has_full_rank(std::move(rows))) {
      goal.give_up_on(cost);
    }
  }

  std::shared_ptr<const System> system_;
  Triangle triangle_;
  RowList chosen_;
  std::size_t next_ = 0;
};

}  // namespace

void push_vertices(const Goal& goal, const RowSides& sides, double bound, Stack& stack) {
  const bool minimax = goal.criterion() == Criterion::kLms;
  System system{goal, goal.table().predictors + (minimax ? 1 : 0), {}};
  for (const OpenRow& open : sides.open) {
    if (!minimax || open.may_be_positive) {
      system.equations.push_back({open.row, minimax ? 1.0 : 0.0});
    }
    if (minimax && open.may_be_negative) {
      system.equations.push_back({open.row, -1});
    }
  }
  if (system.equations.size() >= system.unknowns) {
    auto shared = std::make_shared<const System>(std::move(system));
    stack.push_back({bound, std::make_unique<Vertices>(std::move(shared)), 512});
  }
}

}  // namespace trimreg
