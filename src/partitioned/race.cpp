#include "partitioned/race.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "partitioned/unlike_fits.h"

namespace trimreg {
namespace {

using Field = std::vector<RemoteDescent*>;

Field select(const Field& field, RemoteDescent::State state) {
  Field chosen;
  std::copy_if(field.begin(), field.end(), std::back_inserter(chosen),
               [state](const RemoteDescent* descent) { return descent->state() == state; });
  return chosen;
}

void run_round(const Field& running, const Partitions& partitions) {
  constexpr double kMostBands = 4;  // in a round, shared by all
  const double part = std::min(1.0, kMostBands / static_cast<double>(running.size()));
  std::vector<SliceRequest> requests;
  for (RemoteDescent* descent : running) {
    requests.push_back(descent->ask(part));
  }
  std::vector<Slice> slices = partitions.exchange("concentrating", requests);
  for (std::size_t k = 0; k < running.size(); ++k) {
    running[k]->advance(std::move(slices[k]));
  }
}

// Keeps the `places` with the lowest forecasts, less those that repeat a better one or gain too
// slowly to catch the leader. A descent is not judged before it has a forecast.
Field survivors(Field field, std::size_t places, UnlikeFits fits) {
  std::stable_sort(field.begin(), field.end(), [](const RemoteDescent* a, const RemoteDescent* b) {
    return a->forecast() < b->forecast();
  });
  double to_beat = kInfinity;
  Field kept;
  for (RemoteDescent* descent : field) {
    const bool exact = descent->state() == RemoteDescent::State::kExact;
    const bool unjudged =
        descent->state() == RemoteDescent::State::kRunning && descent->forecast() == kInfinity;
    if (unjudged || exact ||
        (kept.size() < places && descent->can_reach(to_beat) && fits.admit(descent->heading()))) {
      kept.push_back(descent);
      to_beat = std::min(to_beat, descent->best().cost);
    }
  }
  return kept;
}

RemoteDescent& with_most_zeros(const Field& exact, const Partitions& partitions,
                               const Rounding& rounding) {
  if (exact.size() == 1) {
    return *exact.front();
  }
  std::vector<SliceRequest> requests;
  for (RemoteDescent* descent : exact) {
    const Vector& coef = descent->best().coef;
    requests.push_back(descent->rounds().ask(coef, {zero_cutoff(rounding(coef))}));
  }
  const std::vector<Slice> slices = partitions.exchange("counting zeros", requests);
  Vector zeros;
  for (std::size_t k = 0; k < slices.size(); ++k) {
    const TableView band = slices[k].band.view();
    zeros.push_back(slices[k].inner_weight);
    for (std::size_t i = 0; i < band.rows; ++i) {
      const bool zero = std::fabs(band.column(band.predictors)[i]) <= requests[k].window.limit;
      zeros[k] += zero ? band.weight(i) : 0;
    }
  }
  return *exact[std::max_element(zeros.begin(), zeros.end()) - zeros.begin()];
}

}  // namespace

RemoteDescent race(const Rounds& rounds, double covered, const std::vector<Vector>& starts,
                   const Rounding& rounding, Engine& engine) {
  constexpr std::size_t kFinalists = 3;
  std::vector<RemoteDescent> descents;
  descents.reserve(starts.size());
  Field field;
  for (const Vector& start : starts) {
    field.push_back(
        &descents.emplace_back(rounds.branch(field.size()), covered, start, rounding, engine));
  }
  std::size_t places = field.size();
  for (Field running = field; !running.empty();
       running = select(field, RemoteDescent::State::kRunning)) {
    run_round(running, rounds.partitions());
    if (field.size() > 1) {
      places = std::max(kFinalists, (2 * places + 2) / 3 - 1);
      field = survivors(field, places, {rounds, covered / rounds.weight(), rounding, engine});
    }
  }
  const Field exact = select(field, RemoteDescent::State::kExact);
  return exact.empty() ? *field.front() : with_most_zeros(exact, rounds.partitions(), rounding);
}

}  // namespace trimreg
