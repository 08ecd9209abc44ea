// What the standard library's types hold and return, so that no system header is needed.
// A member that is missing here has an unknown type.
// The `const` of aliases and results is left out, and never trusted.

#define offsetof(type, member) sizeof(((type*)0)->member)
#define __builtin_offsetof(type, member) sizeof(((type*)0)->member)
#define va_arg(list, type) ((type)list)

// The macros of GoogleTest that declare or name a member. Their real bodies are too intricate to follow.
#define TEST(suite, name) void TestBody()
#define TEST_F(fixture, name) void fixture::TestBody()
#define TEST_P(fixture, name) void fixture::TestBody()
#define TYPED_TEST(fixture, name) void fixture::TestBody()
#define TYPED_TEST_P(fixture, name) void fixture::TestBody()
#define MOCK_METHOD(result, name, ...) virtual result name(...) override;
#define EXPECT_CALL(object, call) (object).call
#define ON_CALL(object, call) (object).call
#define MOCK_METHOD0(name, ...) virtual auto name(...) override;
#define MOCK_METHOD1(name, ...) virtual auto name(...) override;
#define MOCK_METHOD2(name, ...) virtual auto name(...) override;
#define MOCK_METHOD3(name, ...) virtual auto name(...) override;
#define MOCK_METHOD4(name, ...) virtual auto name(...) override;
#define MOCK_METHOD5(name, ...) virtual auto name(...) override;
#define MOCK_METHOD6(name, ...) virtual auto name(...) override;
#define MOCK_METHOD7(name, ...) virtual auto name(...) override;
#define MOCK_METHOD8(name, ...) virtual auto name(...) override;
#define MOCK_METHOD9(name, ...) virtual auto name(...) override;
#define MOCK_METHOD10(name, ...) virtual auto name(...) override;
#define MOCK_CONST_METHOD0(name, ...) virtual auto name(...) override;
#define MOCK_CONST_METHOD1(name, ...) virtual auto name(...) override;
#define MOCK_CONST_METHOD2(name, ...) virtual auto name(...) override;
#define MOCK_CONST_METHOD3(name, ...) virtual auto name(...) override;
#define MOCK_CONST_METHOD4(name, ...) virtual auto name(...) override;
#define MOCK_CONST_METHOD5(name, ...) virtual auto name(...) override;
#define MOCK_CONST_METHOD6(name, ...) virtual auto name(...) override;
#define MOCK_CONST_METHOD7(name, ...) virtual auto name(...) override;
#define MOCK_CONST_METHOD8(name, ...) virtual auto name(...) override;
#define MOCK_CONST_METHOD9(name, ...) virtual auto name(...) override;
#define MOCK_CONST_METHOD10(name, ...) virtual auto name(...) override;

namespace testing {
template <class T> struct NiceMock : T {};
template <class T> struct NaggyMock : T {};
template <class T> struct StrictMock : T {};
}

namespace std {

template <int I, class... T> using __type_pack_element = void;

template <class T> T&& move(T&& value);
template <class T> T&& forward(T&& value);
template <class T> T&& declval();
template <class T> T& as_const(T& value);
template <class T> T* addressof(T& value);
template <class T> T* launder(T* pointer);
template <class T, class U> T exchange(T& value, U&& other);
template <class T, class... Compare> T& min(T& a, T& b, Compare... compare);
template <class T, class... Compare> T& max(T& a, T& b, Compare... compare);
template <class T, class U> T any_cast(U& value);
template <class T, class U> T& use_facet(U& locale);
template <class T, class U> T bit_cast(U& value);

template <class T> struct remove_reference { using type = T; };
template <class T> struct remove_const { using type = T; };
template <class T> struct remove_cv { using type = T; };
template <class T> struct remove_cvref { using type = T; };
template <class T> struct add_const { using type = T; };
template <class T> struct decay { using type = T; };
template <class T> struct remove_pointer { using type = T; };
template <class T> struct remove_pointer<T*> { using type = T; };
template <bool B, class T = void> struct enable_if { using type = T; };
template <bool B, class T, class F> struct conditional { using type = T; };
template <class T, class F> struct conditional<false, T, F> { using type = F; };
template <class T> using remove_reference_t = T;
template <class T> using remove_const_t = T;
template <class T> using remove_cv_t = T;
template <class T> using remove_cvref_t = T;
template <class T> using add_const_t = T;
template <class T> using decay_t = T;
template <class T> using remove_pointer_t = typename remove_pointer<T>::type;
template <bool B, class T = void> using enable_if_t = T;
template <bool B, class T, class F> using conditional_t = typename conditional<B, T, F>::type;

template <class A, class B> struct pair {
  using first_type = A;
  using second_type = B;
  A first;
  B second;
};
template <class... T> struct tuple {};
template <class... T> struct variant {};
template <class A, class B> pair<A, B> make_pair(A a, B b);
template <class... T> tuple<T...> make_tuple(T... items);
template <class... T> tuple<T...> tie(T&... items);
template <int I, class... T> __type_pack_element<I, T...>& get(tuple<T...>& whole);
template <int I, class... T> __type_pack_element<I, T...>& get(variant<T...>& whole);
template <int I, class A, class B> __type_pack_element<I, A, B>& get(pair<A, B>& whole);
template <int I, class... T> __type_pack_element<I, T...>* get_if(variant<T...>* whole);

template <class Deleter, class Default> using __pointer_of = void;
template <class T, class P> struct __pointer {
  using element_type = T;
  using pointer = P;
  P get();
  P release();
  P operator->();
  T& operator*();
};
template <class T, class P> struct __pointer<T[], P> {
  T* get();
  T* release();
  T& operator[](size_t index);
};
template <class T, class Deleter = void> struct unique_ptr : __pointer<T, __pointer_of<Deleter, T*>> {};
template <class T> struct shared_ptr : __pointer<T, T*> {};
template <class T> struct auto_ptr : __pointer<T, T*> {};
template <class T> struct weak_ptr { shared_ptr<T> lock(); };
template <class M> struct lock_guard {};
template <class M> struct unique_lock {};
template <class M> struct shared_lock {};
template <class... M> struct scoped_lock {};
template <class T> struct enable_shared_from_this {
  shared_ptr<T> shared_from_this();
  weak_ptr<T> weak_from_this();
};
template <class T, class... A> unique_ptr<T> make_unique(A... arguments);
template <class T, class... A> shared_ptr<T> make_shared(A... arguments);
template <class T, class... A> shared_ptr<T> allocate_shared(A... arguments);
template <class T, class U> shared_ptr<T> static_pointer_cast(U pointer);
template <class T, class U> shared_ptr<T> dynamic_pointer_cast(U pointer);
template <class T, class U> shared_ptr<T> const_pointer_cast(U pointer);
template <class T, class U> shared_ptr<T> reinterpret_pointer_cast(U pointer);

template <class T> struct optional {
  using value_type = T;
  T& value();
  template <class U> T value_or(U other);
  template <class... A> T& emplace(A... arguments);
  T* operator->();
  T& operator*();
  bool has_value();
};
template <class T> optional<T> make_optional(T value);
template <class T, class E> struct expected : optional<T> { E& error(); };
template <class T> struct reference_wrapper { T& get(); };
template <class T> struct atomic {
  T load(...);
  T exchange(...);
  T operator->();
};
template <class T> struct future { T get(); };
template <class T> struct shared_future { T get(); };
template <class T> struct promise { future<T> get_future(); };
template <class Signature> struct function;
template <class R, class... A> struct function<R(A...)> { R operator()(...); };

template <class T> struct __iterator {
  using value_type = T;
  using reference = T&;
  using pointer = T*;
  T& operator*();
  T* operator->();
  T& operator[](long index);
  __iterator operator+(long count);
  __iterator operator-(long count);
  long operator-(__iterator other);
  __iterator base();
};
template <class I> struct iterator_traits {
  using value_type = typename I::value_type;
  using reference = typename I::reference;
  using pointer = typename I::pointer;
};
template <class T> struct iterator_traits<T*> : __iterator<T> {};

template <class T> struct __range {
  using value_type = T;
  using reference = T&;
  using const_reference = T&;
  using pointer = T*;
  using const_pointer = T*;
  using size_type = size_t;
  using iterator = __iterator<T>;
  using const_iterator = __iterator<T>;
  using reverse_iterator = __iterator<T>;
  using const_reverse_iterator = __iterator<T>;
  iterator begin();
  iterator end();
  iterator cbegin();
  iterator cend();
  iterator rbegin();
  iterator rend();
  iterator crbegin();
  iterator crend();
  size_t size();
  bool empty();
};
template <class T> struct __sequence : __range<T> {
  T& operator[](size_t index);
  T& at(size_t index);
  T& front();
  T& back();
  T& top();
  T* data();
  void push_back(T value);
  void push_front(T value);
  void push(T value);
  T& emplace_back(...);
  T& emplace_front(...);
  __iterator<T> insert(...);
  __iterator<T> emplace(...);
  __iterator<T> erase(...);
};
template <class T, class Allocator = void> struct vector : __sequence<T> {};
template <class T, class Allocator = void> struct deque : __sequence<T> {};
template <class T, class Allocator = void> struct list : __sequence<T> {};
template <class T, class Allocator = void> struct forward_list : __sequence<T> {};
template <class T, size_t N> struct array : __sequence<T> {};
template <class T, size_t N = 0> struct span : __sequence<T> { span subspan(...); };
template <class T> struct initializer_list : __sequence<T> {};
template <class T> struct valarray : __sequence<T> {};
template <class T, class Container = void> struct stack : __sequence<T> { __sequence<T> c; };
template <class T, class Container = void> struct queue : __sequence<T> { __sequence<T> c; };
template <class T, class Container = void, class Less = void> struct priority_queue : __sequence<T> { __sequence<T> c; };
template <int I, class T, size_t N> T& get(array<T, N>& whole);

template <class C> struct basic_string : __sequence<C> {
  C* c_str();
  size_t length();
  basic_string substr(...);
  basic_string& append(...);
  template <class U> basic_string operator+(U other);
};
template <class C> struct basic_string_view : __sequence<C> { basic_string_view substr(...); };
using string = basic_string<char>;
using wstring = basic_string<wchar_t>;
using string_view = basic_string_view<char>;
template <class T> string to_string(T value);

template <class T> struct __searchable : __range<T> {
  __iterator<T> find(...);
  __iterator<T> lower_bound(...);
  __iterator<T> upper_bound(...);
  __iterator<T> erase(...);
  __iterator<T> emplace_hint(...);
  pair<__iterator<T>, __iterator<T>> equal_range(...);
};
template <class T> struct __unique : __searchable<T> {
  template <class U> pair<__iterator<T>, bool> insert(U value);
  template <class U> __iterator<T> insert(__iterator<T> hint, U value);
  pair<__iterator<T>, bool> emplace(...);
  pair<__iterator<T>, bool> try_emplace(...);
  pair<__iterator<T>, bool> insert_or_assign(...);
};
template <class T> struct __multiple : __searchable<T> {
  __iterator<T> insert(...);
  __iterator<T> emplace(...);
};
template <class K, class V> struct __map : __unique<pair<const K, V>> {
  using key_type = K;
  using mapped_type = V;
  V& operator[](K key);
  V& at(K key);
};
template <class K, class... More> struct set : __unique<K> {};
template <class K, class... More> struct unordered_set : __unique<K> {};
template <class K, class... More> struct multiset : __multiple<K> {};
template <class K, class... More> struct unordered_multiset : __multiple<K> {};
template <class K, class V, class... More> struct map : __map<K, V> {};
template <class K, class V, class... More> struct unordered_map : __map<K, V> {};
template <class K, class V, class... More> struct multimap : __multiple<pair<const K, V>> {};
template <class K, class V, class... More> struct unordered_multimap : __multiple<pair<const K, V>> {};

template <class R> auto begin(R& range) { for (auto& item : range) return &item; }
template <class R> auto end(R& range) { for (auto& item : range) return &item; }
template <class I> I next(I position, ...);
template <class I> I prev(I position, ...);

// The algorithms that take a function say what they call it with, which gives `auto` parameters their type.
template <class I> using __unary = void(decltype(*declval<I>()));
template <class I> using __binary = void(decltype(*declval<I>()), decltype(*declval<I>()));
template <class I> I find(I first, I last, ...);
template <class I> I lower_bound(I first, I last, ...);
template <class I> I upper_bound(I first, I last, ...);
template <class I> I find_if(I first, I last, __unary<I> test);
template <class I> I find_if_not(I first, I last, __unary<I> test);
template <class I> I remove_if(I first, I last, __unary<I> test);
template <class I> I partition(I first, I last, __unary<I> test);
template <class I> bool all_of(I first, I last, __unary<I> test);
template <class I> bool any_of(I first, I last, __unary<I> test);
template <class I> bool none_of(I first, I last, __unary<I> test);
template <class I> long count_if(I first, I last, __unary<I> test);
template <class I> void for_each(I first, I last, __unary<I> action);
template <class I, class O> O copy_if(I first, I last, O out, __unary<I> test);
template <class I, class O> O transform(I first, I last, O out, __unary<I> change);
template <class I> void sort(I first, I last, __binary<I> less = {});
template <class I> void stable_sort(I first, I last, __binary<I> less = {});
template <class I> I min_element(I first, I last, __binary<I> less = {});
template <class I> I max_element(I first, I last, __binary<I> less = {});

}  // namespace std
