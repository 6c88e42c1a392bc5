// Binomial thinning of counts.
#include <cmath>
#include <string>

#include "support/context.hpp"
#include "support/random.hpp"
#include "support/text.hpp"
#include "tallynet/errors.hpp"
#include "tallynet/poisson.hpp"
#include "tensor/cells.hpp"

namespace tallynet {
namespace {

/// Marsaglia and Tsang's method, for a shape of 1 or more.
double gamma_draw(double shape, Random& random) {
  const double d = shape - 1.0 / 3;
  for (;;) {
    const double x = random.normal();
    const double v = std::pow(1 + x / std::sqrt(9 * d), 3);
    if (v > 0 && std::log(1 - random.uniform()) < x * x / 2 + d * (1 - v + std::log(v)))
      return d * v;
  }
}

/// How many of `trials` uniform numbers fall below `chance`. Their median is drawn first, which
/// decides half of them at once.
double binomial_draw(double trials, double chance, Random& random) {
  double below = 0;
  while (trials > 64) {
    const double place = std::ceil(trials / 2);
    const double left = gamma_draw(place, random);
    const double median = left / (left + gamma_draw(trials + 1 - place, random));
    if (median < chance) {
      below += place;
      trials -= place;
      chance = (chance - median) / (1 - median);
    } else {
      trials = place - 1;
      chance /= median;
    }
  }
  int hits = 0;
  for (auto left = static_cast<int>(trials); left > 0; --left) {
    hits += static_cast<int>(random.uniform() < chance);
  }
  return below + hits;
}

}  // namespace

std::pair<SparseTensor, SparseTensor> split_counts(const SparseTensor& tensor, double held_out,
                                                   std::uint64_t seed, const Control& control) {
  Context context(control);
  if (!(held_out > 0 && held_out < 1)) throw ModelError("held_out must lie between 0 and 1");
  Random random(seed, PoissonOptions::kMostStarts * 2ULL);  // A stream that no start uses.
  Array<double> kept(tensor.nonzeros());
  Array<double> held(tensor.nonzeros());
  for (std::size_t cell = 0; cell < kept.size(); ++cell) {
    if (cell % 4096 == 0) context.poll();
    const double count = tensor.values()[cell];
    if (count > 0x1p53 || count != static_cast<double>(static_cast<std::int64_t>(count))) {
      throw ModelError("only whole counts up to 2^53 can be split, but nonzero " +
                       std::to_string(cell) + " is " + exact_text(count));
    }
    held[cell] = binomial_draw(count, held_out, random);
    kept[cell] = count - held[cell];
  }
  return {tensor_of(tensor.indices(), kept, tensor.shape(), control),
          tensor_of(tensor.indices(), held, tensor.shape(), control)};
}

}  // namespace tallynet
