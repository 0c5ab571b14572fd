#ifndef TRIMREG_PARTITIONED_UNLIKE_FITS_H
#define TRIMREG_PARTITIONED_UNLIKE_FITS_H

#include "partitioned/rounds.h"

namespace trimreg {

// A set of fits, no two of which are within the sample's own error of each other.
class UnlikeFits {
 public:
  // Fits are compared on the share `covered` of the sample that is nearest to either.
  UnlikeFits(const Rounds& rounds, double covered, const Rounding& rounding, Engine& engine)
      : rounds_(rounds), share_(covered), rounding_(rounding), engine_(engine) {}

  // Adds the fit, unless it is like one that is here.
  bool admit(const Vector& coef);

 private:
  struct Member {
    Buffer residuals;
    double limit = 0;
  };

  [[nodiscard]] bool are_alike(const Member& a, const Member& b) const;

  const Rounds& rounds_;
  double share_;
  const Rounding& rounding_;
  Engine& engine_;
  std::vector<Member> members_;
};

}  // namespace trimreg

#endif
