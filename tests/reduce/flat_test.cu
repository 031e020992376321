// Whole-array reductions of every type, against the host's wider arithmetic.
#include "fixture.cuh"

namespace ladder::reduce::test {
namespace {

template <class T>
class Flat : public WithWorkspace {
 protected:
  // Calls test(n, offset) round each boundary of the launch plan, and at random sizes.
  template <class Test>
  void for_sizes(Test test) {
    std::vector<size_t> sizes = {0, 1, 2, 15, 31, 33, 1000};
    for (const size_t most : {kOneBlock<T, detail::SmallBlock>, kOneBlock<T>,
                              kOneCluster<T, detail::SmallCluster>, kOneCluster<T>}) {
      sizes.insert(sizes.end(), {most, most + 1 + below(22)});
    }
    for (size_t i = budget(3, 12); i > 0; --i) sizes.push_back(any_size(budget(5000, 1 << 21)));
    for (const size_t n : sizes) {
      const size_t offset = below(16);
      SCOPED_TRACE(testing::Message() << "n " << n << ", offset " << offset);
      test(n, offset);
    }
  }

  Wide<T> sum_of(const std::vector<T>& values, size_t offset = 0) {
    const Array<T> in(values, offset);
    const Array<Wide<T>> out(1);
    EXPECT_EQ(sum(in.data(), values.size(), out.data(), workspace()), cudaSuccess);
    return out.read()[0];
  }

  // min, argmin, max and argmax, against the first NaN or else the first extreme.
  void expect_extremes(const std::vector<T>& values, size_t offset = 0) {
    const size_t n = values.size();
    const Array<T> in(values, offset), out(4);
    const Array<int64_t> index(2);
    ASSERT_EQ(min(in.data(), n, out.data(), workspace()), cudaSuccess);
    ASSERT_EQ(max(in.data(), n, out.data() + 1, workspace()), cudaSuccess);
    ASSERT_EQ(argmin(in.data(), n, out.data() + 2, index.data(), workspace()), cudaSuccess);
    ASSERT_EQ(argmax(in.data(), n, out.data() + 3, index.data() + 1, workspace()), cudaSuccess);

    Exact want[2] = {kInf, -kInf};
    if constexpr (std::is_integral_v<T>) {
      want[0] = std::numeric_limits<T>::max();
      want[1] = std::numeric_limits<T>::lowest();
    }
    std::vector<int64_t> where = {-1, -1};
    for (size_t i = 0; i < n && !std::isnan(want[0]); ++i) {
      const Exact x = exact(values[i]);
      for (const int largest : {0, 1}) {
        if (i > 0 && !std::isnan(x) && (largest ? x <= want[1] : x >= want[0])) continue;
        want[largest] = x;
        where[largest] = static_cast<int64_t>(i);
      }
    }
    const std::vector<T> got = out.read();
    for (int i = 0; i < 4; ++i) EXPECT_TRUE(near(exact(got[i]), want[i % 2])) << "result " << i;
    EXPECT_EQ(index.read(), where);
  }
};
TYPED_TEST_SUITE(Flat, Numbers);

TYPED_TEST(Flat, SumCountsEveryElementOnce) {
  this->for_sizes([&](size_t n, size_t offset) {
    const auto values = this->template small_integers<TypeParam>(n);
    EXPECT_TRUE(is_sum_of(this->sum_of(values, offset), values.data(), n, false));
  });
}

// For int8 and int32 these sums leave the type's range, and for int64 they wrap.
TYPED_TEST(Flat, SumIsAccurateAndRepeatable) {
  this->for_sizes([&](size_t n, size_t offset) {
    const auto values = this->template any_values<TypeParam>(n, 0, 1000);
    const std::vector first = {this->sum_of(values, offset)};
    EXPECT_TRUE(is_sum_of(first[0], values.data(), n, true));
    EXPECT_TRUE(same_bits(first, {this->sum_of(values, offset)}));
  });
}

TYPED_TEST(Flat, SumAtEveryAlignment) {
  for (size_t offset = 0; offset < 16 / sizeof(TypeParam); ++offset) {
    for (const size_t n : {3, 17, 46}) {
      const auto values = this->template small_integers<TypeParam>(n);
      EXPECT_TRUE(is_sum_of(this->sum_of(values, offset), values.data(), n, false)) << offset;
    }
  }
}

TYPED_TEST(Flat, DotWithArraysInAndOutOfStep) {
  using T = TypeParam;
  this->for_sizes([&](size_t n, size_t offset) {
    for (const size_t lag : {0, 1}) {
      const bool rounds = this->below(2) == 0;
      const auto make = [&] {
        return rounds ? this->template any_values<T>(n) : this->template small_integers<T>(n);
      };
      const std::vector<T> x = make(), y = make();
      const Array<T> a(x, offset), b(y, offset + lag);
      const Array<Wide<T>> out(1);
      ASSERT_EQ(dot(a.data(), b.data(), n, out.data(), this->workspace()), cudaSuccess);
      const auto product = [&](size_t i, auto widen) { return widen(x[i]) * widen(y[i]); };
      EXPECT_TRUE(is_sum<T>(out.read()[0], n, product, rounds)) << "lag " << lag;
    }
  });
}

// Narrow types tie often here, and every real is negative, which a max that starts at 0 gets wrong.
TYPED_TEST(Flat, Extremes) {
  this->for_sizes([&](size_t n, size_t offset) {
    this->expect_extremes(this->template any_values<TypeParam>(n, -9, -1), offset);
  });
}

TYPED_TEST(Flat, EveryJobOnALargeGrid) {
  using T = TypeParam;
  const size_t n = small_grid<T>() + 1 + this->below(5000);
  const auto values = this->template small_integers<T>(n);
  const Array<T> a(values, 1), b(std::vector(values.begin() + 1, values.end()), 1);
  const Array<Wide<T>> out(1);
  ASSERT_EQ(sum(a.data(), n, out.data(), this->workspace()), cudaSuccess);
  EXPECT_TRUE(is_sum_of(out.read()[0], values.data(), n, false));

  // Each element times the next, out of step and in step. Squares would outgrow a float's integers.
  const auto product = [&](size_t i, auto widen) {
    return widen(values[i]) * widen(values[i + 1]);
  };
  for (const T* next : {a.data() + 1, b.data()}) {
    ASSERT_EQ(dot(a.data(), next, n - 1, out.data(), this->workspace()), cudaSuccess);
    EXPECT_TRUE(is_sum<T>(out.read()[0], n - 1, product, false));
  }
  this->expect_extremes(values, 1);
}

// The head of an unaligned array is read after its body, yet must win a tie.
TYPED_TEST(Flat, TiesGoToTheFirst) {
  this->expect_extremes(std::vector(kOneBlock<TypeParam> + 1, rounded<TypeParam>(7)), 1);
  this->expect_extremes(this->template small_integers<TypeParam>(999), 1);
}

TYPED_TEST(Flat, AnElementEqualToTheIdentityIsFound) {
  using T = TypeParam;
  if constexpr (std::is_integral_v<T>) {
    this->expect_extremes(std::vector(70, std::numeric_limits<T>::lowest()));
    this->expect_extremes(std::vector(70, std::numeric_limits<T>::max()));
  } else {
    this->expect_extremes(std::vector(70, rounded<T>(-kInf)));
    this->expect_extremes(std::vector(70, rounded<T>(kInf)));
  }
}

template <class T>
using FlatReal = Flat<T>;
TYPED_TEST_SUITE(FlatReal, Reals);

TYPED_TEST(FlatReal, TheFirstNanWins) {
  for (const size_t n : {size_t{1}, size_t{77}, kOneBlock<TypeParam> + 1}) {
    auto values = this->template any_values<TypeParam>(n);
    for (const Exact x : {kInf, -kInf, kNan, kNan}) values[this->below(n)] = rounded<TypeParam>(x);
    this->expect_extremes(values, 1);
    EXPECT_TRUE(std::isnan(this->sum_of(values)));
  }
}

TYPED_TEST(FlatReal, InfinitiesAndZerosFollowIeee) {
  EXPECT_TRUE(near(this->sum_of(rounded<TypeParam>({1, kInf, 2})), kInf));
  EXPECT_TRUE(near(this->sum_of(rounded<TypeParam>({-kInf, 1, kInf})), kNan));
  this->expect_extremes(rounded<TypeParam>({-0.0L, 0.0L, -0.0L}));
}

using FlatFloat = Flat<float>;

TEST_F(FlatFloat, OverflowGivesInfinity) {
  EXPECT_TRUE(near(sum_of(std::vector(9, std::numeric_limits<float>::max())), kInf));
}

// More tiles than blocks, so that every block goes round its loop.
TEST_F(FlatFloat, SumOfManyWaves) {
  const size_t n = size_t{device().sms} * 600001;
  const auto values = small_integers<float>(n);
  EXPECT_TRUE(is_sum_of(sum_of(values, 3), values.data(), n, false));
}

// On a device with enough SMs: the most blocks that one warp collects, and one more.
TEST_F(FlatFloat, ManyBlocksAreCollected) {
  for (const size_t blocks : {64, 65, 128, 129}) {
    const auto values = small_integers<float>(blocks * kOneBlock<float, detail::SmallGrid>);
    EXPECT_TRUE(is_sum_of(sum_of(values), values.data(), values.size(), false)) << blocks;
    if (blocks < 128) expect_extremes(values);
  }
}

// Twelve bytes, with a constructor, and made from an element of another type.
struct Range {
  int low, high, count;
  Range() = default;
  __host__ __device__ Range(int low, int high, int count) : low(low), high(high), count(count) {}
  __device__ explicit Range(int8_t x) : Range(x, x, 1) {}
};

struct Widen {
  __device__ Range operator()(Range a, Range b) const {
    return {::min(a.low, b.low), ::max(a.high, b.high), a.count + b.count};
  }
};

using FlatBytes = Flat<int8_t>;

TEST_F(FlatBytes, FoldIntoTheUsersOwnType) {
  for_sizes([&](size_t n, size_t offset) {
    const auto values = any_values<int8_t>(n);
    const Array<int8_t> in(values, offset);
    const Array<Range> out(1);
    Range want(1000, -1000, 0);
    ASSERT_EQ(fold(in.data(), n, out.data(), Widen{}, want, workspace()), cudaSuccess);
    for (const int x : values)
      want = {std::min(want.low, x), std::max(want.high, x), want.count + 1};
    EXPECT_TRUE(same_bits(out.read(), {want}));
  });
}

// Too large for a block to keep one for each thread in shared memory.
struct Histogram {
  static constexpr int kBins = 24;
  int counts[kBins] = {};
  Histogram() = default;
  __host__ __device__ explicit Histogram(uint32_t x) { counts[x % kBins] = 1; }
};

struct Merge {
  __host__ __device__ Histogram operator()(Histogram a, const Histogram& b) const {
    for (int bin = 0; bin < Histogram::kBins; ++bin) a.counts[bin] += b.counts[bin];
    return a;
  }
};

TEST_F(FlatBytes, FoldIntoALargeType) {
  for (const size_t n : {0, 2, 77, 20001}) {
    const auto values = any_values<uint32_t>(n);
    const Array<uint32_t> in(values, 1);
    const Array<Histogram> out(1);
    Histogram want;
    ASSERT_EQ(fold(in.data(), n, out.data(), Merge{}, want, workspace()), cudaSuccess);
    for (const uint32_t x : values) ++want.counts[x % Histogram::kBins];
    EXPECT_TRUE(same_bits(out.read(), {want})) << n;
  }
}

// Not a whole number of words, and with no default constructor.
struct Bytes {
  uint8_t sum, mixed, count;
  __host__ __device__ Bytes(uint8_t sum, uint8_t mixed, uint8_t count)
      : sum(sum), mixed(mixed), count(count) {}
  __host__ __device__ explicit Bytes(int8_t x) : Bytes(x, x, 1) {}
};

struct AddInPlace {
  __host__ __device__ Bytes operator()(Bytes& a, const Bytes& b) const {
    return a = Bytes(a.sum + b.sum, a.mixed ^ b.mixed, a.count + b.count);
  }
};

// Names that a user may have taken, and that argument-dependent lookup would find.
template <class T, class Op>
__device__ T warp_fold(T value, Op op) = delete;
template <class T>
__device__ void post(unsigned, unsigned, const T&) = delete;

TEST_F(FlatBytes, FoldWithAnOperatorThatWritesToItsLeftArgument) {
  for_sizes([&](size_t n, size_t offset) {
    const auto values = any_values<int8_t>(n);
    const Array<int8_t> in(values, offset);
    const Array<uint8_t> out(sizeof(Bytes));
    Bytes want(0, 0, 0);
    auto* const result = reinterpret_cast<Bytes*>(out.data());
    ASSERT_EQ(fold(in.data(), n, result, AddInPlace{}, want, workspace()), cudaSuccess);
    for (const int8_t x : values) AddInPlace{}(want, Bytes(x));
    EXPECT_EQ(out.read(), (std::vector{want.sum, want.mixed, want.count}));
  });
}

struct MultiplyModulo {
  uint64_t modulus;
  __host__ __device__ uint32_t operator()(uint32_t a, uint32_t b) const {
    return uint64_t{a} * b % modulus;
  }
};

TEST_F(FlatBytes, FoldWithAnOperatorThatHasState) {
  const MultiplyModulo op{4294967291};  // The largest 32-bit prime.
  const auto values = any_values<uint32_t>(kOneCluster<uint32_t> + 5);
  const Array<uint32_t> in(values, 1), out(1);
  ASSERT_EQ(fold(in.data(), values.size(), out.data(), op, 1, workspace()), cudaSuccess);
  uint32_t want = 1;
  for (const uint32_t x : values) want = op(want, x);
  EXPECT_EQ(out.read()[0], want);
}

}  // namespace
}  // namespace ladder::reduce::test
