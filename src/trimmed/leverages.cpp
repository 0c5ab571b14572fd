#include "trimmed/leverages.h"

#include <algorithm>

namespace trimreg {

void squared_lengths(const Dataset& data, const Matrix& factor, double* out, Engine& engine) {
  constexpr std::size_t kTile = 512;  // keeps the running sums in the first cache
  for_each_chunk(data.rows, data.columns * factor.cols() + 16, engine, [&](const Chunk& chunk) {
    for (std::size_t begin = chunk.begin; begin < chunk.end(); begin += kTile) {
      const std::size_t rows = std::min(kTile, chunk.end() - begin);
      double* squares = out + begin;
      std::fill_n(squares, rows, 0);
      for (std::size_t k = 0; k < factor.cols(); ++k) {
        double product[kTile] = {};
        for (std::size_t j = 0; j < data.columns; ++j) {
          if (factor(j, k) != 0) {
            engine.kernels().add_centred({data.column(j) + begin, rows}, 0, factor(j, k), product);
          }
        }
        for (std::size_t i = 0; i < rows; ++i) {
          squares[i] += product[i] * product[i];
        }
      }
    }
  });
}

}  // namespace trimreg
