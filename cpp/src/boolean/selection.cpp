// The greedy choices that give a CP fit its first model. Gains mostly fall as blocks are added, so
// the greedy choices are lazy: a candidate is measured again only when it reaches the top of the
// queue.
#include <queue>
#include <utility>

#include "boolean/components.hpp"
#include "boolean/updates.hpp"

namespace tallynet::boolean {
namespace {

constexpr int kBlock = SparseTensor::kMostModes;

struct Candidate {
  double gain;
  Index number;  ///< Of the fibre or block.
  int kind;      ///< The mode of a fibre, or kBlock.
  auto operator<=>(const Candidate&) const = default;
};

/// The best candidate first. A heap of all the fibres would miss the cache at every step, so only
/// the candidates that return go on one.
class Queue {
 public:
  explicit Queue(std::vector<Candidate> candidates) : fresh_(std::move(candidates)) {
    std::ranges::stable_sort(fresh_, {}, &Candidate::gain);
  }
  [[nodiscard]] bool empty() const { return fresh_.empty() && returned_.empty(); }
  [[nodiscard]] Candidate top() const { return fresh_leads() ? fresh_.back() : returned_.top(); }
  void pop() { fresh_leads() ? fresh_.pop_back() : returned_.pop(); }
  void push(const Candidate& candidate) { returned_.push(candidate); }

 private:
  [[nodiscard]] bool fresh_leads() const {
    return returned_.empty() || (!fresh_.empty() && returned_.top() < fresh_.back());
  }
  std::vector<Candidate> fresh_;
  std::priority_queue<Candidate> returned_;
};

double gain_alone(const Cover& cover, const DenseBlock& block) {
  return cover.gain({block.ones, static_cast<std::int64_t>(volume(block.sides))});
}

Block open_part(const Cover& cover, int mode, Index fibre) {
  const auto entries = cover.ones.fibres[mode][fibre];
  Block block = cover.ones.cell_block(entries[0].one);
  block[mode].clear();
  for (const auto [index, one] : entries) {
    if (cover.is_open(one)) block[mode].push_back(index);
  }
  return block;
}

bool falls_behind(const Queue& queue, double gain) {
  return !queue.empty() && gain < queue.top().gain;
}

}  // namespace

void choose_blocks(Components& model, const std::vector<DenseBlock>& blocks) {
  Queue queue(std::vector<Candidate>{});
  for (Index number = 0; number < std::ssize(blocks); ++number) {
    queue.push({gain_alone(model.cover, blocks[number]), number, kBlock});
  }
  while (!queue.empty() && model.room() > 0) {
    const Index number = queue.top().number;
    queue.pop();
    const Block& block = blocks[number].sides;
    const CellCount open = model.cover.measure(block);
    if (falls_behind(queue, model.cover.gain(open))) {
      queue.push({model.cover.gain(open), number, kBlock});
    } else if (model.pays(block, open)) {
      model.add(block);
    }
  }
}

void grow_blocks(Components& model, const std::vector<DenseBlock>& blocks, double jitter,
                 Random& random) {
  Cover& cover = model.cover;
  const Ones& ones = cover.ones;
  const auto fibre_gain = [&](int mode, Index fibre) {
    const Index open = cover.open_in(mode, fibre).count;
    return cover.gain({open, open});
  };
  const auto shaken = [&](double gain) { return gain * (1 + jitter * random.uniform()); };
  std::vector<Candidate> candidates;
  candidates.reserve(blocks.size());
  for (Index number = 0; number < std::ssize(blocks); ++number) {
    // A block that is too sparse for a strict cover may well have a dense part.
    const std::int64_t part = blocks[number].ones / 2;
    const double promise = std::max(gain_alone(cover, blocks[number]), cover.gain({part, part}));
    candidates.push_back({shaken(promise), number, kBlock});
  }
  for (int mode = 0; mode < ones.order; ++mode) {
    for (Index fibre = 0; fibre < ones.fibres[mode].count(); ++fibre) {
      if (cover.open_in(mode, fibre).count < 2) continue;
      candidates.push_back({shaken(fibre_gain(mode, fibre)), fibre, mode});
    }
  }
  Queue queue(std::move(candidates));
  // Once this many steps have gone on refits that added nothing, a candidate is refitted only if it
  // pays, and is the best, as it stands.
  double patience = 1e7 + 5.0 * ones.count();
  const Block one_cell(ones.order, IndexSet{0});
  const auto might_pay = [&](const Block& block, std::int64_t open) {
    return patience >= 0 ? open > 0 : model.pays(block, {open, open});
  };
  std::vector<Block> put_back;  // Numbered after `blocks`.
  const auto requeue = [&](Block& block, CellCount open) {
    if (!falls_behind(queue, cover.gain(open) * (1 + jitter))) return false;
    queue.push({cover.gain(open), static_cast<Index>(blocks.size() + put_back.size()), kBlock});
    put_back.push_back(std::move(block));
    return true;
  };
  while (!queue.empty() && model.room() > 0) {
    const auto [promised, number, kind] = queue.top();
    if (!might_pay(one_cell, 1 + static_cast<std::int64_t>(promised / (1 - cover.density()))))
      break;
    queue.pop();
    cover.scanner.spend(50);
    Block block;
    if (kind == kBlock) {
      block = number < std::ssize(blocks) ? Block(blocks[number].sides)
                                          : std::move(put_back[number - blocks.size()]);
      if (!might_pay(block, cover.open_ones(block))) continue;
      if (patience < 0) {
        const CellCount as_is = cover.measure(block);
        if (!model.pays(block, as_is) || requeue(block, as_is)) continue;
      }
    } else {
      const Index open = cover.open_in(kind, number).count;
      if (open < 2 || !might_pay(one_cell, open)) continue;
      if (const double gain = fibre_gain(kind, number); falls_behind(queue, gain * (1 + jitter))) {
        queue.push({gain, number, kind});
        continue;
      }
      block = open_part(cover, kind, number);
      if (!might_pay(block, open)) continue;
    }
    const std::size_t steps_before = cover.scanner.steps;
    const CellCount open = alternate(cover, block, longest_mode(block));
    if (model.pays(block, open) && !requeue(block, open)) {
      model.add(std::move(block));
    } else {
      patience -= static_cast<double>(cover.scanner.steps - steps_before);
    }
  }
  // Each one that is still open is now alone in its fibres, so it gets a block of one cell.
  for (Index one = 0; one < ones.count() && model.has_rank() && model.room() > 0; ++one) {
    if (!cover.is_open(one)) continue;
    Block block = ones.cell_block(one);
    if (!model.pays(block, {1, 1})) break;
    model.add(std::move(block));
  }
}

void alternate_from_fibres(Components& model, Random& random) {
  constexpr int kFailuresInARow = 100;
  Cover& cover = model.cover;
  for (int failures = 0;
       failures < kFailuresInARow && model.room() > 0 && cover.errors().missed_ones > 0;) {
    Block block = cover.ones.cell_block(cover.random_open_one(random));
    const CellCount open = alternate(cover, block, cover.ones.random_mode(random));
    failures = model.pays(block, open) ? 0 : failures + 1;
    if (failures == 0) model.add(std::move(block));
  }
  model.refit_all();
}

}  // namespace tallynet::boolean
