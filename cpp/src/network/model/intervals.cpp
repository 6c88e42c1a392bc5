#include "tallynet/intervals.hpp"

#include <cmath>

#include "support/text.hpp"

namespace tallynet {
namespace {

std::optional<double> parse_number(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  const std::optional<double> number = parse_double(text);
  return number && !std::isnan(*number) ? number : std::nullopt;
}

/// Whether `a` starts no later than `b` ends.
bool starts_by_end_of(const Interval& a, const Interval& b) {
  return a.low < b.high || (a.low == b.high && a.has_low && b.has_high);
}

/// The one state whose interval passes the test, or -1.
template <class Test>
int only_state(const std::vector<std::optional<Interval>>& intervals, Test test) {
  int found = -1;
  for (int state = 0; state < std::ssize(intervals); ++state) {
    const std::optional<Interval>& interval = intervals[state];
    if (!interval || !test(*interval)) continue;
    if (found >= 0) return -1;
    found = state;
  }
  return found;
}

}  // namespace

bool Interval::contains(const Interval& other) const {
  return (low < other.low || (low == other.low && (has_low || !other.has_low))) &&
         (high > other.high || (high == other.high && (has_high || !other.has_high)));
}

bool Interval::overlaps(const Interval& other) const {
  return starts_by_end_of(*this, other) && starts_by_end_of(other, *this);
}

std::optional<Interval> parse_interval(std::string_view text) {
  if (const auto number = parse_number(text)) return Interval{*number, *number};
  // Hugin's "0 - 5" does not say who owns an end, so an end that two states share matches neither.
  if (const std::size_t dash = text.find(" - "); dash != std::string_view::npos) {
    const auto from = parse_number(text.substr(0, dash));
    const auto to = parse_number(text.substr(dash + 3));
    return from && to && *from <= *to ? std::optional(Interval{*from, *to}) : std::nullopt;
  }
  const std::size_t middle = text.find_first_of(",;");
  if (middle == std::string_view::npos || text.find_first_of("([]") != 0 ||
      text.find_last_of(")][") != text.size() - 1) {
    return std::nullopt;
  }
  const auto low = parse_number(text.substr(1, middle - 1));
  const auto high = parse_number(text.substr(middle + 1, text.size() - middle - 2));
  if (!low || !high) return std::nullopt;
  // Writers differ on the bracket beside an infinite end, which makes no difference.
  const Interval interval{*low, *high, text.front() == '[' || std::isinf(*low),
                          text.back() == ']' || std::isinf(*high)};
  const bool is_empty = !interval.overlaps(interval);
  return is_empty ? std::nullopt : std::optional(interval);
}

StateIntervals::StateIntervals(const States& states) {
  intervals_.reserve(states.size());
  for (int state = 0; state < states.size(); ++state) {
    intervals_.push_back(parse_interval(states[state]));
  }
}

int StateIntervals::equal_to(const Interval& numbers) const {
  return only_state(intervals_, [&](const Interval& state) { return state == numbers; });
}

int StateIntervals::holding(const Interval& numbers) const {
  if (const int equal = equal_to(numbers); equal >= 0) return equal;
  return only_state(intervals_, [&](const Interval& state) { return state.contains(numbers); });
}

std::vector<int> StateIntervals::within(const Interval& numbers) const {
  std::vector<int> states;
  for (int state = 0; state < std::ssize(intervals_); ++state) {
    const std::optional<Interval>& interval = intervals_[state];
    if (interval && numbers.contains(*interval)) states.push_back(state);
  }
  return states;
}

int StateIntervals::cut_by(const Interval& numbers) const {
  for (int state = 0; state < std::ssize(intervals_); ++state) {
    const std::optional<Interval>& interval = intervals_[state];
    if (interval && numbers.overlaps(*interval) && !numbers.contains(*interval)) return state;
  }
  return -1;
}

}  // namespace tallynet
