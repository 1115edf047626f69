#pragma once
#include <boost/pfr/core.hpp>

#include <functional>
#include <map>
#include <optional>
#include <ranges>
#include <span>
#include <vector>

namespace lacewing::runtime {

/// Saves or loads the state of a run, so that one `transfer(Archive &)` in each class serves both
/// ways. A class transfers whatever a later step reads before it writes it. The bytes mean
/// something only to the program that wrote them.
class Archive {
public:
  /// Consumes the bytes when saving, and fills them when loading.
  using Channel = std::function<void(std::span<std::byte>)>;
  Archive(bool loads, Channel bytes) : loading(loads), channel(std::move(bytes)) {}

  /// Takes classes with a transfer(), containers, and aggregates of those. None may hold a pointer.
  template <class... Parts>
  void operator()(Parts &...parts) {
    (transferOne(parts), ...);
  }
  /// For values whose number both sides know.
  void values(std::span<double> run) { channel(std::as_writable_bytes(run)); }

  const bool loading;

private:
  template <class Part>
  void transferOne(Part &part) {
    static_assert(!std::is_pointer_v<Part> && !std::ranges::view<Part>);
    if constexpr (requires { part.transfer(*this); })
      part.transfer(*this);
    else if constexpr (std::is_trivially_copyable_v<Part>)
      channel(std::as_writable_bytes(std::span(&part, 1)));
    else if constexpr (std::ranges::contiguous_range<Part>)
      transferList(part);
    else
      boost::pfr::for_each_field(part, [this](auto &field) { (*this)(field); });
  }

  template <class First, class Second>
  void transferOne(std::pair<First, Second> &pair) {
    (*this)(pair.first, pair.second);
  }

  template <class Value>
  void transferOne(std::optional<Value> &value) {
    bool present = value.has_value();
    transferOne(present);
    if (present)
      transferOne(value ? *value : value.emplace());
    else
      value.reset();
  }

  template <class Key, class Value>
  void transferOne(std::map<Key, Value> &map) {
    std::vector<std::pair<Key, Value>> entries(map.begin(), map.end());
    transferList(entries);
    map = {entries.begin(), entries.end()};
  }

  template <class List>
  void transferList(List &list) {
    std::size_t size = list.size();
    transferOne(size);
    list.resize(size);
    if constexpr (std::is_arithmetic_v<typename List::value_type>)
      channel(std::as_writable_bytes(std::span(list)));
    else
      for (auto &item : list)
        transferOne(item);
  }

  Channel channel;
};

} // namespace lacewing::runtime
