#include "learning/order_search.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace tallynet::learning {

OrderSearch::OrderSearch(Families& families, std::vector<int> order, Random random,
                         const Deadline& deadline, Context& context)
    : families_(families),
      random_(random),
      deadline_(deadline),
      context_(context),
      order_(std::move(order)),
      place_(order_.size()),
      chosen_(order_.size()),
      is_awake_(order_.size()),
      touched_(order_.size(), true) {
  restore(order_);
}

double OrderSearch::score() const {
  double sum = 0;
  for (const Family* family : chosen_) sum += family->score;
  return sum;
}

Family* OrderSearch::best_family(int node) const {
  return families_.best(node, [&](int other) { return precedes(other, node); });
}

/// Works out, without changing the order, what moving a node would gain. It passes its neighbours
/// one by one, until `last` or a required arc stops it. Calls visit(place, gain) at each place.
/// Only the two that swap can change their families.
template <class Visit>
void OrderSearch::walk(int node, int last, Visit visit) {
  changes_.clear();
  const int step = last < place_[node] ? -1 : 1;
  Family* own = chosen_[node];
  double gain = 0;
  // Meanwhile the node counts as last, so that no other takes it as a parent by accident.
  const int home = std::exchange(place_[node], std::numeric_limits<int>::max());
  for (int place = home; place != last;) {
    place += step;
    const int other = order_[place];
    // After the swap `early` is just before `late`.
    const int early = step < 0 ? node : other;
    const int late = step < 0 ? other : node;
    Family* const early_had = step < 0 ? own : chosen_[other];
    Family* const late_had = step < 0 ? chosen_[other] : own;
    const auto before_both = [&](int parent) { return place_[parent] < place; };
    Family* const early_has =
        early_had->has(late) ? families_.best(early, before_both, early_had->score) : early_had;
    if (early_has == nullptr) break;
    const int early_was = std::exchange(place_[early], -1);
    Family* late_has = families_.best_with(late, early, late_had->score, before_both);
    place_[early] = early_was;
    if (late_has == nullptr) late_has = late_had;
    if (early_has != early_had) changes_.push_back({place, early, early_has});
    if (late_has != late_had) changes_.push_back({place, late, late_has});
    gain += (early_has->score - early_had->score) + (late_has->score - late_had->score);
    own = step < 0 ? early_has : late_has;
    visit(place, gain);
  }
  place_[node] = home;
}

void OrderSearch::move(int node, int place) {
  int reached = place_[node];
  walk(node, place, [&](int next, double /*gain*/) { reached = next; });
  const int step = reached < place_[node] ? -1 : 1;
  for (int at = place_[node]; at != reached; at += step) {
    order_[at] = order_[at + step];
    place_[order_[at]] = at;
  }
  order_[reached] = node;
  place_[node] = reached;
  for (const Change& change : changes_) choose(change.node, change.family);
}

void OrderSearch::move_to_best_place(int node) {
  // Equally good places are drawn at random, so that the order drifts among equivalent graphs.
  int best_place = place_[node];
  double best_gain = 0;
  std::uint32_t ties = 1;
  const auto consider = [&](int place, double gain) {
    if (gain < best_gain - families_.tolerance()) return;
    if (gain > best_gain + families_.tolerance()) {
      best_gain = gain;
      ties = 0;
    }
    if (random_.below(++ties) == 0) best_place = place;
  };
  walk(node, 0, consider);
  walk(node, static_cast<int>(order_.size()) - 1, consider);
  const std::size_t awake = awake_.size();
  const double before = score();
  move(node, best_place);
  explore_changed();
  // A move that gains nothing must not wake other nodes, or such moves would never end.
  while (score() < before + families_.tolerance() && awake_.size() > awake) {
    is_awake_[awake_.back()] = false;
    awake_.pop_back();
  }
}

void OrderSearch::wake(int node) {
  if (!is_awake_[node]) awake_.push_back(node);
  is_awake_[node] = true;
}

void OrderSearch::choose(int node, Family* family) {
  wake(node);
  for (const Family* each : {chosen_[node], family}) {
    for (const int parent : each->parents) wake(parent);
  }
  chosen_[node] = family;
  touched_[node] = true;
  unexplored_.push_back(node);
}

void OrderSearch::explore_changed() {
  while (!unexplored_.empty()) {
    const int node = unexplored_.back();
    unexplored_.pop_back();
    if (chosen_[node]->explored >= depth_ || deadline_.passed()) continue;
    families_.explore(node, *chosen_[node]);
    choose(node, best_family(node));
  }
}

void OrderSearch::descend() {
  explore_changed();
  while (!awake_.empty() && !deadline_.passed()) {
    std::swap(awake_[random_.below(awake_.size())], awake_.back());
    const int node = awake_.back();
    awake_.pop_back();
    is_awake_[node] = false;
    move_to_best_place(node);
  }
}

void OrderSearch::perturb() {
  constexpr std::uint32_t kLargestCluster = 10;
  const auto nodes = static_cast<std::uint32_t>(order_.size());
  std::vector<int> cluster{static_cast<int>(random_.below(nodes))};
  const int first = cluster.front();
  families_.explore_pairs(first, *chosen_[first], static_cast<int>(random_.below(nodes)));
  if (Family* const best = best_family(first); best != chosen_[first]) choose(first, best);
  std::vector<int> neighbours;
  for (std::uint32_t more = random_.below(kLargestCluster); more > 0; --more) {
    const int newest = cluster.back();
    for (const int other : order_) {
      if (chosen_[other]->has(newest) || chosen_[newest]->has(other)) neighbours.push_back(other);
    }
    std::erase_if(neighbours, [&](int node) { return std::ranges::count(cluster, node) > 0; });
    if (neighbours.empty()) break;
    cluster.push_back(neighbours[random_.below(neighbours.size())]);
  }
  for (const int node : cluster) {
    wake(node);
    move(node, static_cast<int>(random_.below(nodes)));
  }
}

void OrderSearch::restore(const std::vector<int>& order) {
  order_ = order;
  for (int place = 0; place < std::ssize(order_); ++place) place_[order_[place]] = place;
  for (const int node : order_) {
    if (touched_[node]) chosen_[node] = best_family(node);
  }
}

void OrderSearch::explore_fully() {
  depth_ = Explored::Everything;
  unexplored_ = order_;
  descend();
  depth_ = Explored::Additions;
}

void OrderSearch::run(double patience) {
  constexpr double kWorthwhileGain = 0.5;
  for (const int node : order_) choose(node, best_family(node));
  explore_fully();
  double perturbations = 0;
  for (std::int64_t fruitless = 0; fruitless < patience && !deadline_.passed(); ++fruitless) {
    const std::vector<int> kept = order_;
    const double before = score();
    touched_.assign(order_.size(), false);
    perturb();
    descend();
    if (score() < before - families_.tolerance()) restore(kept);
    explore_fully();
    if (score() > before + kWorthwhileGain) fruitless = -1;
    context_.report("searching", ++perturbations, 0);
  }
}

}  // namespace tallynet::learning
