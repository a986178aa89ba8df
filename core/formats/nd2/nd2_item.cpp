#include "core/formats/nd2/nd2_item.hpp"

#include "core/formats/unpack.hpp"

namespace cellreel {
namespace {

class ItemParser {
 public:
  explicit ItemParser(const BinaryFile& file) : file_(file) {}

  void parseAll(const Block& block, u64 at, u64 end, int depth, std::vector<Nd2Item>& items) {
    constexpr int deepest = 32;
    if (depth > deepest) file_.fail("its metadata nests more than 32 levels deep");
    while (at < end && block.at<u8>(at) != 0) at = parseOne(block, at, end, depth, items);
  }

 private:
  u64 parseOne(const Block& block, u64 start, u64 end, int depth, std::vector<Nd2Item>& items) {
    enum Type : u8 { Flag = 1, I32, U32, I64, U64, F64, Pointer, Text, Bytes, Group = 11, Packed = 76 };
    if (--itemsLeft_ < 0) file_.fail("its metadata has more than 500000 items");
    const u8 type = block.at<u8>(start);
    if (type == Packed) {
      const Block inner(file_,
                        unpack(file_.path(), Packing::Deflate, block.text(start + 12, end - start - 12), bytesLeft_));
      bytesLeft_ -= inner.size();
      parseAll(inner, 0, inner.size(), depth + 1, items);
      return end;
    }

    const u64 nameUnits = block.at<u8>(start + 1);
    Nd2Item& item = items.emplace_back();
    item.name = block.utf16(start + 2, nameUnits);
    const u64 at = start + 2 + 2 * nameUnits;
    const auto numberOf = [&]<class T>(T) {
      item.number = static_cast<double>(block.at<T>(at));
      return at + sizeof(T);
    };
    switch (type) {
      case Flag:
        return numberOf(u8{});
      case I32:
        return numberOf(std::int32_t{});
      case U32:
        return numberOf(u32{});
      case I64:
        return numberOf(i64{});
      case U64:
      case Pointer:
        return numberOf(u64{});
      case F64:
        return numberOf(double{});
      case Text: {
        u64 units = 0;
        while (block.at<u16>(at + 2 * units) != 0) ++units;
        item.data = block.utf16(at, units);
        return at + 2 * units + 2;
      }
      case Bytes:
        item.data = block.text(at + 8, block.at<u64>(at));
        return at + 8 + item.data.size();
      case Group: {
        const u64 length = block.at<u64>(at + 4);
        if (length > end - start || start + length < at + 12) break;
        parseAll(block, at + 12, start + length, depth + 1, item.children);
        return start + length + 8ULL * block.at<u32>(at);
      }
      default:
        break;
    }
    file_.fail("its metadata is damaged");
  }

  const BinaryFile& file_;
  int itemsLeft_ = 500'000;
  std::size_t bytesLeft_ = maxMetadataBytes;
};

}  // namespace

const Nd2Item& Nd2Item::operator[](std::string_view childName) const {
  static const Nd2Item none;
  const auto found = std::ranges::find(children, childName, &Nd2Item::name);
  return found == children.end() ? none : *found;
}

bool Nd2Item::flag(std::size_t index) const {
  if (index < data.size()) return data[index] != 0;
  return index >= children.size() || children[index].number != 0;
}

Nd2Item parseNd2Items(const BinaryFile& file, std::string bytes) {
  const Block block(file, std::move(bytes));
  std::vector<Nd2Item> items;
  ItemParser(file).parseAll(block, 0, block.size(), 0, items);
  return items.empty() ? Nd2Item() : std::move(items.front());
}

}  // namespace cellreel
