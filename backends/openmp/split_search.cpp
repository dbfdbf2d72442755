// Searches a feature in each lane of a vector. A small node is sorted by a network, and a large one counted
// into histograms; either gives a run of steps, each of which moves some samples below. Floats only shortlist
// the steps. The choice among them is math/gini.h's, so it is the same on every SIMD target and every device.
#include "openmp/split_search.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "openmp/sorting_network.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "openmp/split_search.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sclpp::openmp::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Ints = hn::CappedTag<std::int32_t, 16>;
using Floats = hn::Rebind<float, Ints>;
using IntVector = hn::Vec<Ints>;
constexpr Ints ints;
constexpr Floats floats;
constexpr std::size_t lanes = hn::MaxLanes(ints);

/// The searches that share a vector. Spare lanes are left empty, and so find nothing.
struct Lanes {
  explicit Lanes(std::span<const Search> list) : searches(list) {
    for (std::size_t lane = 0; lane < list.size(); ++lane) features[lane] = list[lane].feature;
  }

  std::span<const Search> searches;
  std::array<std::uint32_t, lanes> features;
};

/// For each entry, `use(index)` gives what to call with the lane and the key of each search.
template <class Code, class Use>
HWY_INLINE void for_each_key(const passes::CodedSet& set, const SearchNode& node, const Lanes& batch,
                             Use use) {
  // A large node's rows may come from main memory.
  const std::size_t ahead = node.entries.size() > 1000 ? 48 : 12;
  const auto* codes = static_cast<const Code*>(set.codes.handle());
  const std::size_t width = set.rules.features;
  const std::size_t count = batch.searches.size();
  const std::span<const math::Entry> entries = node.entries;
  const bool reorders = set.rules.orders > 1;
  const std::array<std::uint32_t, lanes> features = batch.features;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    const Code* coming = codes + entries[std::min(index + ahead, entries.size() - 1)].row * width;
    __builtin_prefetch(coming);
    __builtin_prefetch(coming + width - 1);
    const Code* row = codes + entries[index].row * width;
    const auto use_key = use(index);
    if (reorders) {
      for (std::size_t lane = 0; lane < count; ++lane)
        use_key(lane, math::sort_key_of(row[features[lane]], batch.searches[lane].missing_first));
    } else {
#pragma GCC unroll 16
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        if (lane == count) break;
        use_key(lane, row[features[lane]]);
      }
    }
  }
}

/// How a lane holds class counts: in a word for each rank, or for each two if the node is small enough.
template <bool PAIRED>
struct Packing {
  static constexpr std::uint32_t most_paired = 0x7FFF;
  static constexpr bool paired = PAIRED;

  static constexpr std::size_t word_of(std::size_t rank) { return PAIRED ? rank / 2 : rank; }
  static constexpr int shift_of(std::size_t rank) { return PAIRED && rank % 2 != 0 ? 16 : 0; }
  static constexpr std::uint32_t count_in(std::uint32_t word, std::size_t rank) {
    return PAIRED ? word >> shift_of(rank) & most_paired : word;
  }
  static std::size_t words_of(const SearchNode& node) {
    return word_of(node.summary.classes_present - 1) + 1;
  }
};

/// A step for each code. Cells are laid out by code, then word, then lane. Where lanes are to spare, a search
/// spreads over several, each with a stretch of the codes.
template <bool PAIRED>
class HistogramSteps : public Packing<PAIRED> {
 public:
  HistogramSteps(const passes::CodedSet& set, const SearchNode& node, const Lanes& batch,
                 std::vector<std::int32_t>& memory)
      : spread_bits_(std::bit_width(lanes / batch.searches.size()) - 1),
        steps_(spread_bits_ == 0 ? set.rules.codes
                                 : std::max(std::bit_ceil(set.rules.codes) >> spread_bits_, 1U)),
        stride_(this->words_of(node) * lanes) {
    memory.resize(std::max(memory.size(), steps_ * stride_ + 16));
    cells_ = memory.data() + (0 - reinterpret_cast<std::uintptr_t>(memory.data())) % 64 / sizeof(*cells_);
    const auto count = [&](auto cell_of) {
      for_each_key<std::uint8_t>(set, node, batch, [&, cells = cells_](std::size_t index) {
        const std::uint32_t tag = node.entries[index].tag;
        const std::size_t rank = node.rank_of_class[math::class_of(tag)];
        return [cell_of, line = cells + this->word_of(rank) * lanes,
                amount = static_cast<std::int32_t>(math::repeats_of(tag) << this->shift_of(rank))](
                   std::size_t lane, std::size_t key) { line[cell_of(lane, key)] += amount; };
      });
    };
    if (spread_bits_ == 0) {
      count([stride = stride_](std::size_t lane, std::size_t key) { return key * stride + lane; });
    } else {
      count([stride = stride_, mask = steps_ - 1, step_bits = std::countr_zero(steps_),
             spread = std::size_t{1} << spread_bits_](std::size_t lane, std::size_t key) {
        return (key & mask) * stride + lane * spread + (key >> step_bits);
      });
    }
  }
  ~HistogramSteps() { std::memset(cells_, 0, steps_ * stride_ * sizeof(*cells_)); }
  HistogramSteps(const HistogramSteps&) = delete;
  HistogramSteps& operator=(const HistogramSteps&) = delete;

  [[nodiscard]] std::size_t size() const { return steps_; }
  /// What is below before the first step.
  [[nodiscard]] HWY_INLINE IntVector start(std::size_t word) const {
    IntVector sums = hn::Zero(ints);
    if (spread_bits_ == 0) return sums;
    for (std::size_t step = 0; step < steps_; ++step) sums = hn::Add(sums, moved(step, word));
    const IntVector own = sums;
    const IntVector lane = hn::Iota(ints, 0);
    const IntVector first = hn::AndNot(hn::Set(ints, (1 << spread_bits_) - 1), lane);
    for (int bit = 0; bit < spread_bits_; ++bit) {
      const IntVector from = hn::Sub(lane, hn::Set(ints, 1 << bit));
      const IntVector earlier = hn::TableLookupLanes(sums, hn::IndicesFromVec(ints, hn::Max(from, first)));
      sums = hn::Add(sums, hn::IfThenZeroElse(hn::Lt(from, first), earlier));
    }
    return hn::Sub(sums, own);
  }
  [[nodiscard]] HWY_INLINE IntVector moved(std::size_t step, std::size_t word) const {
    return hn::Load(ints, cells_ + step * stride_ + word * lanes);
  }
  /// Whether a split may come before this step, given how many samples it moves.
  [[nodiscard]] HWY_INLINE auto opens(std::size_t /*step*/, IntVector all_moved) const {
    return hn::Gt(all_moved, hn::Zero(ints));
  }
  [[nodiscard]] std::size_t search(std::size_t lane) const { return lane >> spread_bits_; }
  [[nodiscard]] std::uint32_t key(std::size_t step, std::size_t lane) const {
    return (lane - (search(lane) << spread_bits_)) * steps_ + step;
  }

 private:
  int spread_bits_;
  std::size_t steps_;
  std::size_t stride_;
  std::int32_t* cells_;
};

/// A step for each entry, in the order of each lane's keys. A word holds the key, then the rank, then the
/// repeats.
class SortedSteps : public Packing<true> {
 public:
  static constexpr int repeat_bits = 5;

  static int rank_bits(const SearchNode& node) { return std::bit_width(node.summary.classes_present - 1); }

  static bool suits(const passes::CodedSet& set, const SearchNode& node) {
    if (node.entries.size() > largest_network ||
        std::bit_width(set.rules.codes) + rank_bits(node) + repeat_bits > 31)
      return false;
    std::uint32_t tags = 0;
    for (const math::Entry& entry : node.entries) tags |= entry.tag;
    return math::repeats_of(tags) < 1 << repeat_bits;
  }

  SortedSteps(const passes::CodedSet& set, const SearchNode& node, const Lanes& batch)
      : steps_(node.entries.size()), key_shift_(rank_bits(node) + repeat_bits) {
    const auto keep = [this](std::size_t index) {
      hn::Store(hn::Zero(ints), ints, words_[index]);
      return [words = words_[index]](std::size_t lane, std::uint32_t key) {
        words[lane] = static_cast<std::int32_t>(key);
      };
    };
    set.has_byte_codes() ? for_each_key<std::uint8_t>(set, node, batch, keep)
                         : for_each_key<std::uint32_t>(set, node, batch, keep);
    for (std::size_t index = 0; index < steps_; ++index) {
      const std::uint32_t tag = node.entries[index].tag;
      const auto low =
          hn::Set(ints, node.rank_of_class[math::class_of(tag)] << repeat_bits | math::repeats_of(tag));
      hn::Store(hn::Or(hn::ShiftLeftSame(word(index), key_shift_), low), ints, words_[index]);
    }
    for (const Comparator comparator : sorting_network(steps_)) {
      const IntVector first = word(comparator.first);
      const IntVector second = word(comparator.second);
      hn::Store(hn::Min(first, second), ints, words_[comparator.first]);
      hn::Store(hn::Max(first, second), ints, words_[comparator.second]);
    }
  }

  [[nodiscard]] std::size_t size() const { return steps_; }
  [[nodiscard]] HWY_INLINE static IntVector start(std::size_t /*pair*/) { return hn::Zero(ints); }
  [[nodiscard]] HWY_INLINE IntVector moved(std::size_t step, std::size_t pair) const {
    const IntVector repeats = hn::And(word(step), hn::Set(ints, (1 << repeat_bits) - 1));
    const IntVector amount = hn::IfThenElse(hn::TestBit(word(step), hn::Set(ints, 1 << repeat_bits)),
                                            hn::ShiftLeft<16>(repeats), repeats);
    const IntVector pairs = hn::And(word(step), hn::Set(ints, (1 << key_shift_) - (2 << repeat_bits)));
    return hn::IfThenElseZero(hn::Eq(pairs, hn::Set(ints, pair << (repeat_bits + 1))), amount);
  }
  [[nodiscard]] static std::size_t search(std::size_t lane) { return lane; }
  [[nodiscard]] HWY_INLINE auto opens(std::size_t step, IntVector /*all_moved*/) const {
    return hn::Gt(hn::Xor(word(step), word(step > 0 ? step - 1 : 0)), hn::Set(ints, (1 << key_shift_) - 1));
  }
  [[nodiscard]] std::uint32_t key(std::size_t step, std::size_t lane) const {
    return words_[step][lane] >> key_shift_;
  }

 private:
  [[nodiscard]] HWY_INLINE IntVector word(std::size_t index) const { return hn::Load(ints, words_[index]); }

  std::size_t steps_;
  int key_shift_;
  HWY_ALIGN std::int32_t words_[largest_network][lanes];
};

/// How many samples a word of counts holds.
template <bool PAIRED>
HWY_INLINE IntVector samples_in(IntVector word) {
  return PAIRED ? hn::Add(hn::And(word, hn::Set(ints, 0xFFFF)), hn::ShiftRight<16>(word)) : word;
}

/// Sums each class's weight times its count squared, word by word.
template <bool PAIRED>
struct WeightedSquares {
  HWY_INLINE void add(IntVector counts, const SearchNode& node, std::size_t word) {
    const auto add_rank = [&](IntVector own, std::size_t rank) HWY_ATTR {
      const auto count = hn::ConvertTo(floats, own);
      sum = hn::MulAdd(hn::Mul(count, count), hn::Set(floats, static_cast<float>(node.weights[rank])), sum);
    };
    if constexpr (PAIRED) {
      add_rank(hn::And(counts, hn::Set(ints, 0xFFFF)), 2 * word);
      add_rank(hn::ShiftRight<16>(counts), 2 * word + 1);
    } else {
      add_rank(counts, word);
    }
  }
  [[nodiscard]] HWY_INLINE auto total() const { return sum; }

  hn::Vec<Floats> sum;
};

#if HWY_TARGET == HWY_SCALAR
using PlainSquares = WeightedSquares<true>;
#else
/// The same for pairs without weights, in one instruction a pair.
struct PlainSquares {
  HWY_INLINE void add(IntVector counts, const SearchNode& /*node*/, std::size_t /*word*/) {
    const auto halves = hn::BitCast(hn::Repartition<std::int16_t, Ints>(), counts);
    sum = hn::ReorderWidenMulAccumulate(ints, halves, halves, sum, other_sum);
  }
  [[nodiscard]] HWY_INLINE auto total() const {
    return hn::ConvertTo(floats, hn::RearrangeToOddPlusEven(sum, other_sum));
  }

  IntVector sum;
  IntVector other_sum;
};
#endif

/// WORDS is the node's number of words of counts, which keeps them in registers, or 0 for any number.
template <std::size_t WORDS, class Squares, class Steps>
void offer_steps(const Steps& steps, const SearchNode& node, const Lanes& batch, math::Candidate& best) {
  // Well above the rounding error of 255 classes' squares.
  constexpr float shortlist = 1 - 4e-5F;
  constexpr std::size_t most_words = WORDS > 0 ? WORDS : Steps::word_of(255) + 1;
  const std::size_t words = WORDS > 0 ? WORDS : Steps::words_of(node);
  std::int32_t totals[most_words];
  IntVector start[most_words];
  IntVector below[most_words];
  HWY_ALIGN float scores[256][lanes];

  IntVector all_below = hn::Zero(ints);
  for (std::size_t word = 0; word < words; ++word) {
    totals[word] = static_cast<std::int32_t>(
        Steps::paired ? node.totals[2 * word] | node.totals[2 * word + 1] << 16 : node.totals[word]);
    below[word] = start[word] = steps.start(word);
    all_below = hn::Add(all_below, samples_in<Steps::paired>(start[word]));
  }
  auto highest = hn::Zero(floats);
  for (std::size_t step = 0; step < steps.size(); ++step) {
    Squares squares_below{};
    Squares squares_above{};
    IntVector all_moved = hn::Zero(ints);
    for (std::size_t word = 0; word < words; ++word) {
      squares_below.add(below[word], node, word);
      squares_above.add(hn::Sub(hn::Set(ints, totals[word]), below[word]), node, word);
      const IntVector moved = steps.moved(step, word);
      below[word] = hn::Add(below[word], moved);
      all_moved = hn::Add(all_moved, moved);
    }
    const auto under = hn::ConvertTo(floats, all_below);
    const auto over = hn::ConvertTo(floats, hn::Sub(hn::Set(ints, node.summary.whole.above), all_below));
    const auto valid =
        hn::RebindMask(floats, hn::And(steps.opens(step, all_moved), hn::Gt(all_below, hn::Zero(ints))));
    const auto score = hn::IfThenElseZero(
        valid, hn::Div(hn::MulAdd(squares_below.total(), over, hn::Mul(squares_above.total(), under)),
                       hn::Mul(under, over)));
    hn::Store(score, floats, scores[step]);
    highest = hn::Max(highest, score);
    all_below = hn::Add(all_below, samples_in<Steps::paired>(all_moved));
  }

  const float top = hn::GetLane(hn::MaxOfLanes(floats, highest));
  if (top == 0) return;
  HWY_ALIGN std::int32_t counts[most_words][lanes];
  std::copy_n(start, words, below);
  for (std::size_t step = 0, counted = 0; step < steps.size(); ++step) {
    const auto listed = hn::Ge(hn::Load(floats, scores[step]), hn::Set(floats, top * shortlist));
    if (HWY_LIKELY(hn::AllFalse(floats, listed))) continue;
    for (; counted < step; ++counted) {
      for (std::size_t word = 0; word < words; ++word)
        below[word] = hn::Add(below[word], steps.moved(counted, word));
    }
    for (std::size_t word = 0; word < words; ++word) hn::Store(below[word], ints, counts[word]);
    std::array<std::uint8_t, 8> bytes{};
    hn::StoreMaskBits(floats, listed, bytes.data());
    for (auto bits = std::bit_cast<std::uint64_t>(bytes); bits != 0; bits &= bits - 1) {
      const int lane = std::countr_zero(bits);
      math::GiniSides sides{};
      for (std::size_t rank = 0; rank < node.summary.classes_present; ++rank) {
        math::gini_add_class(&sides, node.weights[rank],
                             Steps::count_in(counts[Steps::word_of(rank)][lane], rank), node.totals[rank]);
      }
      math::offer(&best, sides, batch.searches[steps.search(lane)].number, steps.key(step, lane),
                  node.narrow);
    }
  }
}

template <class Steps>
void offer_all(const Steps& steps, const SearchNode& node, const Lanes& batch, math::Candidate& best) {
  if (node.weighted) return offer_steps<0, WeightedSquares<true>>(steps, node, batch, best);
  switch (Steps::words_of(node)) {
    case 1:
      return offer_steps<1, PlainSquares>(steps, node, batch, best);
    case 2:
      return offer_steps<2, PlainSquares>(steps, node, batch, best);
    default:
      return offer_steps<0, PlainSquares>(steps, node, batch, best);
  }
}

/// Returns false if the node is too large to sort in lanes, and has too many codes to count.
bool search_in_lanes(const passes::CodedSet& set, const SearchNode& node, std::span<const Search> searches,
                     SearchScratch& scratch, math::Candidate& best) {
  // Sorting costs about as much for an entry as a histogram does for three steps, or two with many classes.
  const std::size_t steps =
      set.rules.codes / std::bit_floor(std::max<std::size_t>(1, lanes / searches.size()));
  const bool is_small = (node.summary.classes_present > 4 ? 2 : 3) * node.entries.size() <= steps + 32;
  const bool sorts = (is_small || !set.has_byte_codes()) && SortedSteps::suits(set, node);
  if (!sorts && !set.has_byte_codes()) return false;
  for (std::size_t first = 0; first < searches.size(); first += lanes) {
    const Lanes batch(searches.subspan(first, std::min(lanes, searches.size() - first)));
    if (sorts) {
      offer_all(SortedSteps(set, node, batch), node, batch, best);
    } else if (node.summary.whole.above <= Packing<true>::most_paired) {
      offer_all(HistogramSteps<true>(set, node, batch, scratch.cells), node, batch, best);
    } else {
      offer_steps<0, WeightedSquares<false>>(HistogramSteps<false>(set, node, batch, scratch.cells), node,
                                             batch, best);
    }
  }
  return true;
}

}  // namespace sclpp::openmp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sclpp::openmp {
namespace {

void search_by_sorting(const passes::CodedSet& set, const SearchNode& node, const Search& search,
                       std::vector<std::uint64_t>& words, math::Candidate& best) {
  const hwy::Sorter sort;
  const auto* codes = static_cast<const std::uint32_t*>(set.codes.handle()) + search.feature;
  words.resize(node.entries.size());
  std::ranges::transform(node.entries, words.begin(), [&](math::Entry entry) {
    return std::uint64_t{
               math::sort_key_of(codes[std::size_t{entry.row} * set.rules.features], search.missing_first)}
               << math::TAG_BITS |
           entry.tag;
  });
  sort(words.data(), words.size(), hwy::SortAscending());

  std::array<std::uint32_t, 256> below;
  std::fill_n(below.begin(), node.summary.classes_present, 0);
  math::GiniSides sides = node.summary.whole;
  std::uint32_t last_key = words[0] >> math::TAG_BITS;
  for (const std::uint64_t word : words) {
    const std::uint32_t key = word >> math::TAG_BITS;
    if (key != last_key) math::offer(&best, sides, search.number, key, node.narrow);
    last_key = key;
    const std::size_t rank = node.rank_of_class[math::class_of(word)];
    math::gini_move(&sides, node.weights[rank], below[rank], node.totals[rank], math::repeats_of(word));
    below[rank] += math::repeats_of(word);
  }
}

}  // namespace

HWY_EXPORT(search_in_lanes);

void search_splits(const passes::CodedSet& set, const SearchNode& node, std::span<const Search> searches,
                   SearchScratch& scratch, math::Candidate& best) {
  if (HWY_DYNAMIC_DISPATCH(search_in_lanes)(set, node, searches, scratch, best)) return;
  for (const Search& search : searches) search_by_sorting(set, node, search, scratch.words, best);
}

}  // namespace sclpp::openmp
#endif
