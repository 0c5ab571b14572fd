#include "certify/box_search.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "certify/row_search.h"

namespace trimreg {
namespace {

// The box becomes its upper half along a coordinate, and the lower half is returned.
FrameBox split_box(FrameBox& box, std::size_t coordinate) {
  const double half = box.halves[coordinate] /= 2;
  FrameBox lower = box;
  lower.middle[coordinate] -= half;
  box.middle[coordinate] += half;
  return lower;
}

// A cube about the frame's centre, and what lies beyond each face: together, all coefficients.
std::vector<FrameBox> root_boxes(const Frame& frame) {
  constexpr double kRadius = 3;
  const std::size_t p = frame.goal().table().predictors;
  std::vector<FrameBox> boxes;
  for (std::size_t fixed = 0; fixed <= p; ++fixed) {
    FrameBox box{Vector(p + 1), Vector(p + 1, kRadius), fixed, frame.all_rows()};
    box.middle[p] = fixed == p ? 1 : 0.5;
    box.halves[p] = 0.5;
    box.halves[fixed] = 0;
    if (fixed < p) {
      box.middle[fixed] = -kRadius;
      boxes.push_back(box);
      box.middle[fixed] = kRadius;
    }
    boxes.push_back(std::move(box));
  }
  return boxes;
}

class BoxSubproblem : public Subproblem {
 public:
  BoxSubproblem(const Frame& frame, FrameBox box) : frame_(frame), box_(std::move(box)) {}

  double expand(Node node, Incumbent& best, Stack& stack) override {
    const Goal& goal = frame_.goal();
    const std::shared_ptr<const Cell> cell = box_.cell;
    const std::size_t count = cell->rows.view().rows;
    const std::size_t p = goal.table().predictors;
    const auto work = static_cast<double>(5000 + padded(count) * (packed_size(p + 2) + 20));

    BoxRows rows(frame_, box_);
    const double cutoff = goal.cutoff(best);
    node.bound = std::max(node.bound, rows.bound(cutoff));
    if (node.bound >= cutoff) {
      stack.push_back({node.bound, nullptr});
      return work;
    }
    if (rows.middle_beats(cutoff)) {
      goal.offer_and_concentrate(frame_.coefficients(box_.middle.data()), best);
    }
    if (rows.too_few_rows() || lacks_rank(rows)) {
      return work;
    }
    const std::optional<std::size_t> coordinate = rows.widest_coordinate();
    const std::size_t open = rows.open_count();
    if (!coordinate || is_stuck(open)) {
      search_rows(node.bound, stack);
      return work;
    }
    ++stalled_;
    if (2 * open <= count) {
      box_.cell = rows.narrowed();
      node.memory = 4 * (p + 2) * open + 512;
      stalled_ = 0;
    }
    const bool upper_first = rows.lowest_along(*coordinate) > 0;
    FrameBox lower = split_box(box_, *coordinate);
    auto other = std::make_unique<BoxSubproblem>(frame_, std::move(lower));
    other->stalled_ = stalled_;
    Node sibling{node.bound, std::move(other), node.memory};
    stack.push_back(std::move(upper_first ? sibling : node));
    stack.push_back(std::move(upper_first ? node : sibling));
    return 2 * work;
  }

 private:
  RowSides all_sides() { return BoxRows(frame_, box_, *frame_.all_rows()).sides(); }

  // Where many rows lie in one subspace, the cost is flat along the directions that they leave
  // free, out to infinity, and no bound closes the boxes there.
  bool lacks_rank(const BoxRows& rows) {
    const std::size_t p = box_.middle.size() - 1;
    const std::size_t patience = frame_.has_ties() ? 1 : 4 * p;
    if (stalled_ < patience || stalled_ % ((p + 1) / 2) != 0 || !rows.rank_in_doubt()) {
      return false;
    }
    RowSides sides = all_sides();
    for (const OpenRow& open : sides.open) {
      sides.inside.push_back(open.row);
    }
    return !frame_.goal().has_full_rank(sides.inside);
  }

  // Splitting cannot part rows that tie. The longer it has failed, the larger a search is worth it.
  [[nodiscard]] bool is_stuck(std::size_t open) const {
    constexpr double kMostBits = 16;
    const Goal& goal = frame_.goal();
    const double patience = 1.5 * static_cast<double>(goal.table().predictors) +
                            std::log2(static_cast<double>(goal.table().rows)) / 2;
    const double earned = (static_cast<double>(stalled_) - patience) / 2;
    return earned > 0 && open <= kMostOpenRows &&
           row_search_bits(goal, open, 0.5) <= std::min(earned, kMostBits);
  }

  void search_rows(double bound, Stack& stack) {
    const RowSides sides = all_sides();
    if (sides.open.size() > kMostOpenRows) {
      frame_.goal().give_up_on(bound);
    } else {
      push_row_search(frame_.goal(), sides, bound, stack);
    }
  }

  const Frame& frame_;
  FrameBox box_;
  std::size_t stalled_ = 0;  // splits since the open rows were last halved
};

}  // namespace

std::vector<BoxAudit> audit_boxes(const Frame& frame, double cutoff, Random random) {
  constexpr std::size_t kDepth = 40;
  constexpr std::size_t kPoints = 12;
  std::vector<FrameBox> roots = root_boxes(frame);
  FrameBox box = roots[random.uniform() < 0.5 ? roots.size() - 1 : random.below(roots.size())];
  std::vector<BoxAudit> audits;
  while (audits.size() < kDepth) {
    const std::shared_ptr<const Cell> cell = box.cell;
    BoxRows rows(frame, box);
    BoxAudit& audit = audits.emplace_back(BoxAudit{rows.bound(cutoff), {}});
    for (std::size_t k = 0; k < kPoints; ++k) {
      Vector point = box.middle;
      for (std::size_t j = 0; j < point.size(); ++j) {
        const double anywhere = 2 * random.uniform() - 1;
        const double corner = std::copysign(1.0, anywhere);
        point[j] +=
            box.halves[j] * (k == 0 ? rows.lowest_along(j) : (k % 2 == 0 ? corner : anywhere));
      }
      point.back() = std::max(point.back(), box.highest_s() / 1024);
      audit.fits.push_back(frame.coefficients(point.data()));
    }
    const std::optional<std::size_t> coordinate = rows.widest_coordinate();
    if (audit.bound >= cutoff || !coordinate) {
      break;
    }
    box.cell = rows.narrowed();
    FrameBox lower = split_box(box, *coordinate);
    if ((rows.lowest_along(*coordinate) > 0) == (random.uniform() < 0.2)) {
      box = std::move(lower);
    }
  }
  return audits;
}

void push_box_search(const Frame& frame, Stack& stack) {
  for (FrameBox& box : root_boxes(frame)) {
    stack.push_back({0, std::make_unique<BoxSubproblem>(frame, std::move(box)), 512});
  }
}

}  // namespace trimreg
