#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "certify/quadratic.h"
#include "certify/row_search.h"
#include "certify/triangle.h"

namespace trimreg {
namespace {

// The best coverage takes whole rows, and at most one in part. That one is chosen first, and is
// added last.
struct Choices {
  const Goal& goal;
  RowList inside;
  std::optional<std::size_t> partial;

  // The whole rows may leave less than this much of the coverage unfilled.
  [[nodiscard]] double shortfall() const {
    return partial ? goal.weight(*partial) - goal.weight_slack() : goal.weight_slack();
  }
};

struct Option {
  double increase;
  std::size_t row;
};

// Some rows taken, and the options for the rest, dearest first.
struct Prefix {
  std::shared_ptr<const Choices> choices;
  RowList taken;
  Triangle triangle;
  double cost = 0;
  double needed = 0;
  std::vector<Option> options;

  [[nodiscard]] double increase(std::size_t row, double weight) const {
    std::array<double, kMostProvedPredictors + 1> values;  // NOLINT: filled below
    read_row(choices->goal.table(), row, values.data());
    return triangle.increase(values.data(), weight);
  }

  void add(std::size_t row, double weight, double rise) {
    std::array<double, kMostProvedPredictors + 1> values;  // NOLINT: filled below
    read_row(choices->goal.table(), row, values.data());
    triangle.add(values.data(), weight);
    cost += rise;
    needed -= weight;
  }
};

// Fits a complete subset.
void finish(Prefix subset, double bound, Incumbent& best, Stack& stack) {
  const Choices& choices = *subset.choices;
  const Goal& goal = choices.goal;
  if (choices.partial) {
    subset.add(*choices.partial, subset.needed, subset.increase(*choices.partial, subset.needed));
    subset.taken.push_back(*choices.partial);
  }
  bound = std::max(bound, subset.cost);
  if (bound >= goal.cutoff(best)) {
    stack.push_back({bound, nullptr});
    return;
  }
  const Vector coef = subset.triangle.solve();
  goal.offer_and_concentrate(coef, best);
  RowList& rows = subset.taken;
  rows.insert(rows.end(), choices.inside.begin(), choices.inside.end());
  const auto blurred = [&](std::size_t row) { return goal.blurs(row, coef, best); };
  if (bound < goal.cutoff(best) && std::any_of(rows.begin(), rows.end(), blurred) &&
      goal.has_full_rank(rows)) {
    goal.give_up_on(bound);
  }
}

// The subsets that add option `next`, or an earlier one, as their dearest.
class Subsets : public Subproblem {
 public:
  Subsets(std::shared_ptr<const Prefix> prefix, std::size_t next)
      : prefix_(std::move(prefix)), next_(next) {}

  // Prices the prefix's options, and pushes what can follow it.
  static void branch(Prefix prefix, double bound, Stack& stack) {
    const Goal& goal = prefix.choices->goal;
    std::vector<Option>& options = prefix.options;
    for (Option& option : options) {
      option.increase = prefix.increase(option.row, goal.weight(option.row));
    }
    // An insertion sort: the order changes little from one row to the next, and ties keep it.
    for (auto at = options.begin(); at != options.end(); ++at) {
      const Option moving = *at;
      auto to = at;
      for (; to != options.begin() && (to - 1)->increase < moving.increase; --to) {
        *to = *(to - 1);
      }
      *to = moving;
    }
    double missing = prefix.needed - prefix.choices->shortfall();
    for (std::size_t k = options.size(); k-- > 0;) {
      if ((missing -= goal.weight(options[k].row)) <= 0) {
        bound = std::max(bound, prefix.cost + options[k].increase);
        const std::size_t memory = 24 * options.size() + 8 * prefix.taken.size() + 512;
        auto shared = std::make_shared<const Prefix>(std::move(prefix));
        stack.push_back({bound, std::make_unique<Subsets>(std::move(shared), k), memory});
        return;
      }
    }
  }

  double expand(Node node, Incumbent& best, Stack& stack) override {
    const Prefix& from = *prefix_;
    const Goal& goal = from.choices->goal;
    const std::size_t p = goal.table().predictors;
    if (next_ == from.options.size()) {  // the inside rows were all but enough
      finish(from, node.bound, best, stack);
      return static_cast<double>(goal.table().rows * p);
    }
    const Option option = from.options[next_];
    Prefix longer{from.choices, from.taken, from.triangle, from.cost, from.needed, {}};
    longer.options.assign(from.options.begin() + static_cast<std::ptrdiff_t>(next_ + 1),
                          from.options.end());
    longer.add(option.row, goal.weight(option.row), option.increase);
    longer.taken.push_back(option.row);

    const double bound = node.bound;
    if (next_ > 0) {
      node.bound = std::max(bound, from.cost + from.options[--next_].increase);
      stack.push_back(std::move(node));
    }
    const auto work = static_cast<double>(2000 + (longer.options.size() + 4) * 6 * p * (p + 8));
    const double slack = goal.weight_slack();
    if (longer.needed < (longer.choices->partial ? slack : -slack)) {
      return work;
    }
    if (longer.needed <= longer.choices->shortfall()) {
      finish(longer, bound, best, stack);
    }
    if (longer.needed > slack) {
      branch(std::move(longer), bound, stack);
    }
    return work;
  }

 private:
  std::shared_ptr<const Prefix> prefix_;
  std::size_t next_;
};

void push_with_partial(Prefix start, const RowSides& sides, std::optional<std::size_t> partial,
                       double bound, Stack& stack) {
  const Goal& goal = start.choices->goal;
  start.choices = std::make_shared<const Choices>(Choices{goal, sides.inside, partial});
  if (start.needed <= start.choices->shortfall()) {
    stack.push_back({bound, std::make_unique<Subsets>(std::make_shared<const Prefix>(start), 0)});
  }
  for (const OpenRow& open : sides.open) {
    if (open.row != partial) {
      start.options.push_back({0, open.row});
    }
  }
  Subsets::branch(std::move(start), bound, stack);
}

}  // namespace

void push_subsets(const Goal& goal, const RowSides& sides, double bound, Stack& stack) {
  const TableView table = goal.table();
  Prefix start{std::make_shared<const Choices>(Choices{goal, {}, {}}),
               {},
               Triangle(table.predictors),
               0,
               goal.trimming().covered,
               {}};
  for (std::size_t k = 0; k < sides.inside.size(); ++k) {
    if (k % 1024 == 1023) {
      goal.engine().checkpoint();
    }
    const std::size_t row = sides.inside[k];
    start.add(row, goal.weight(row), start.increase(row, goal.weight(row)));
  }
  const bool whole = has_whole_weights(table, goal.trimming().covered);
  for (const OpenRow& open : sides.open) {
    if (!whole || goal.weight(open.row) > 1) {
      goal.engine().checkpoint();
      push_with_partial(start, sides, open.row, bound, stack);
    }
  }
  push_with_partial(std::move(start), sides, std::nullopt, bound, stack);
}

bool row_search_fits(const Goal& goal, std::size_t open, double share, double bits) {
  const std::size_t taken =
      goal.criterion() == Criterion::kLts
          ? static_cast<std::size_t>(std::round(static_cast<double>(open) * share))
          : goal.table().predictors + (goal.criterion() == Criterion::kLms ? 1 : 0);
  const double most = std::exp2(bits);
  return std::max(choices(open, taken, most), 1.0) <= most;
}

}  // namespace trimreg
