#include "certify/box_search.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <optional>
#include <utility>

#include "certify/row_search.h"

namespace trimreg {

// The rows of the finer grids that are open in a box, found only on request: most boxes close on
// coarse rows.
class DeferredCell {
 public:
  DeferredCell(const Frame& frame, FrameBox box) : box_(std::move(box)), cells_(box_.cell->grid) {
    const double before = box_.fine != nullptr ? box_.fine->weight_ : frame.goal().total_weight();
    weight_ = 2 * box_.cell->weight <= before ? box_.cell->weight : before;
    copies_rows_ = weight_ < before;
    box_.cell = nullptr;
  }

  static std::shared_ptr<const Cell> of(const Frame& frame, const FrameBox& box, std::size_t grid) {
    return box.fine != nullptr ? box.fine->get(frame, grid) : frame.all_rows(grid);
  }

 private:
  std::shared_ptr<const Cell> get(const Frame& frame, std::size_t grid) {
    if (grid == 0 && !copies_rows_) {
      return of(frame, box_, grid);
    }
    const std::lock_guard<std::mutex> lock(mutex_);
    for (std::size_t coarser = grid; coarser < cells_.size(); ++coarser) {
      if (cells_[coarser] == nullptr) {
        cells_[coarser] = BoxRows(frame, box_, *of(frame, box_, coarser)).narrowed();
      }
    }
    if (grid == 0) {
      box_.fine = nullptr;  // so that the larger copies before this one can go
    }
    return cells_[grid];
  }

  FrameBox box_;
  double weight_;  // of the last copy of the rows themselves, which is made only to halve it
  bool copies_rows_;
  std::vector<std::shared_ptr<const Cell>> cells_;
  std::mutex mutex_;
};

namespace {

void drop_settled_rows(const Frame& frame, FrameBox& box, const BoxRows& rows) {
  box.cell = rows.narrowed();
  if (rows.is_coarse()) {
    box.fine = std::make_shared<DeferredCell>(frame, box);
  }
}

void take_finer_rows(const Frame& frame, FrameBox& box) {
  box.cell = DeferredCell::of(frame, box, box.cell->grid - 1);
  if (box.cell->grid == 0) {
    box.fine = nullptr;
  }
}

std::size_t bytes_of(const Cell& cell) {
  const TableView rows = cell.rows.view();
  return 4 * (rows.predictors + 2) * rows.rows + 512;  // about half, as siblings share it
}

// Cuts off the parts where the bound reached the cutoff. Returns the share that is left.
double trim_box(FrameBox& box, const BoxRows& rows) {
  double share = 1;
  for (std::size_t j = 0; j < box.middle.size(); ++j) {
    if (const Stretch open = rows.open_along(j); open.share() < 1) {
      // From the lower end, so that s = 0 stays in the box.
      const double low = box.middle[j] + open.low * box.halves[j];
      box.halves[j] *= open.share();
      box.middle[j] = low + box.halves[j];
      share *= open.share();
    }
  }
  return share;
}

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
    FrameBox box{Vector(p + 1), Vector(p + 1, kRadius), fixed,
                 frame.all_rows(frame.coarsest_grid()), nullptr};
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
    // Coarse rows understate the cost a little.
    if (rows.middle_beats(rows.is_coarse() ? 0.95 * cutoff : cutoff)) {
      goal.offer_and_concentrate(frame_.coefficients(box_.middle.data()), best);
    }
    const std::optional<std::size_t> coordinate = rows.widest_coordinate();
    if (rows.is_coarse() && (!coordinate || rows.is_too_coarse() || stalled_ > 4 * (p + 1))) {
      take_finer_rows(frame_, box_);
      node.memory = bytes_of(*box_.cell);
      stalled_ = 0;
      stack.push_back(std::move(node));
      return work;
    }
    if (rows.too_few_rows() || lacks_rank(rows)) {
      return work;
    }
    const std::size_t open = rows.open_count();
    if (!coordinate || (!rows.is_coarse() && is_stuck(open))) {
      search_rows(node.bound, stack);
      return work;
    }
    ++stalled_;
    if (2 * open <= count) {
      drop_settled_rows(frame_, box_, rows);
      node.memory = bytes_of(*box_.cell);
      stalled_ = 0;
    }
    constexpr double kWorthAnotherBound = 0.7;  // before a split
    const double left = trim_box(box_, rows);
    if (left < 1) {
      stack.push_back({cutoff, nullptr});
    }
    if (left < kWorthAnotherBound) {
      stack.push_back(std::move(node));
      return 2 * work;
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
  RowSides all_sides() { return BoxRows(frame_, box_, *frame_.all_rows(0)).sides(); }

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
           row_search_fits(goal, open, 0.5, std::min(earned, kMostBits));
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
  constexpr std::size_t kMostAudits = 60;
  constexpr std::size_t kPoints = 12;
  std::vector<FrameBox> roots = root_boxes(frame);
  FrameBox box = roots[random.uniform() < 0.5 ? roots.size() - 1 : random.below(roots.size())];
  std::vector<BoxAudit> audits;
  while (audits.size() < kMostAudits) {
    const std::shared_ptr<const Cell> cell = box.cell;
    BoxRows rows(frame, box);
    BoxAudit audit{rows.bound(cutoff), {}};
    BoxAudit trimmed{cutoff, {}};
    for (std::size_t k = 0; k < kPoints; ++k) {
      bool cut_off = false;
      Vector point = box.middle;
      for (std::size_t j = 0; j < point.size(); ++j) {
        const double anywhere = 2 * random.uniform() - 1;
        const double corner = std::copysign(1.0, anywhere);
        const double along = k == 0 ? rows.lowest_along(j) : (k % 2 == 0 ? corner : anywhere);
        point[j] += box.halves[j] * along;
        cut_off = cut_off || along < rows.open_along(j).low || along > rows.open_along(j).high;
      }
      cut_off = cut_off && point.back() >= box.highest_s() / 1024;
      point.back() = std::max(point.back(), box.highest_s() / 1024);
      (cut_off ? trimmed : audit).fits.push_back(frame.coefficients(point.data()));
    }
    for (const BoxAudit* part : {&audit, &trimmed}) {
      if (!part->fits.empty()) {
        audits.push_back(*part);
      }
    }
    const std::optional<std::size_t> coordinate = rows.widest_coordinate();
    if (audit.bound >= cutoff || !coordinate) {
      break;
    }
    drop_settled_rows(frame, box, rows);
    if (rows.is_too_coarse()) {
      take_finer_rows(frame, box);
    }
    trim_box(box, rows);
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
