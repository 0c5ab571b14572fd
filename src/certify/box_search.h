#ifndef TRIMREG_CERTIFY_BOX_SEARCH_H
#define TRIMREG_CERTIFY_BOX_SEARCH_H

#include "certify/box_bound.h"

namespace trimreg {

void push_box_search(const Frame& frame, Stack& stack);

// The bound of a box, or of what is trimmed off it, and some fits that lie there.
struct BoxAudit {
  double bound = 0;
  std::vector<Vector> fits;
};

// The boxes on one random path from a root, so that tests can check the bounds from outside.
std::vector<BoxAudit> audit_boxes(const Frame& frame, double cutoff, Random random);

}  // namespace trimreg

#endif
