#include <H5Cpp.h>

#include <mutex>

#include "core/formats/codecs/module/decoders.hpp"

namespace cellreel {
namespace {

std::recursive_mutex libraryMutex;

/// The library's C++ interface serves one thread at a time, and its errors name no cause that a user could act on.
template <class Work>
auto withLibhdf5(const Work& work) {
  const std::scoped_lock lock(libraryMutex);
  H5::Exception::dontPrint();
  try {
    return work();
  } catch (const H5::Exception&) {
    throw CodecError("it is damaged or cut short");
  }
}

Hdf5File::Volume volumeOf(const H5::DataSet& set) {
  std::array<hsize_t, 3> sides{};
  if (set.getSpace().getSimpleExtentNdims() != std::ssize(sides)) throw CodecError("its images do not have three axes");
  set.getSpace().getSimpleExtentDims(sides.data());
  SampleType type = SampleType::Float32;
  if (set.getTypeClass() == H5T_INTEGER && set.getIntType().getSign() == H5T_SGN_NONE &&
      set.getIntType().getSize() <= 2)
    type = set.getIntType().getSize() == 1 ? SampleType::UInt8 : SampleType::UInt16;
  const H5::DSetCreatPropList storage = set.getCreatePlist();
  if (H5Pall_filters_avail(storage.getId()) <= 0)
    throw CodecError("its compression, such as LZ4, is not supported. Save it from Imaris with gzip or as OME-TIFF");
  std::array<hsize_t, 3> chunk{1, 1, 1};
  if (storage.getLayout() == H5D_CHUNKED) storage.getChunk(3, chunk.data());
  return {static_cast<i64>(sides[0]), static_cast<i64>(sides[1]), static_cast<i64>(sides[2]), type,
          static_cast<i64>(chunk[0])};
}

class LibraryHdf5File final : public Hdf5File {
 public:
  explicit LibraryHdf5File(const std::string& path) {
    withLibhdf5([&] {
      const H5::FileAccPropList access;
      // Imaris may have it open, and shares often have no locks.
      H5Pset_file_locking(access.getId(), false, true);
      file_ = {new H5::H5File(path, H5F_ACC_RDONLY, H5::FileCreatPropList::DEFAULT, access),
               [](H5::H5File* open) { withLibhdf5([&] { delete open; }); }};
    });
  }

  bool has(const std::string& name) const override {
    return withLibhdf5([&] { return H5Lexists(file_->getId(), name.c_str(), H5P_DEFAULT) > 0; });
  }

  std::string text(const std::string& group, const std::string& attribute) const override {
    return withLibhdf5([&]() -> std::string {
      if (H5Aexists_by_name(file_->getId(), group.c_str(), attribute.c_str(), H5P_DEFAULT) <= 0) return {};
      const H5::Attribute stored = file_->openGroup(group).openAttribute(attribute);
      constexpr hssize_t mostLetters = 65536;
      const hssize_t parts = stored.getSpace().getSimpleExtentNpoints();
      if (stored.getTypeClass() != H5T_STRING || parts < 1 || parts > mostLetters) return {};
      std::string letters;
      if (stored.getStrType().isVariableStr()) {
        if (parts == 1) stored.read(stored.getStrType(), letters);
      } else if (stored.getStrType().getSize() * parts <= mostLetters) {
        // Imaris stores each letter as a string of its own.
        letters.resize(stored.getStrType().getSize() * parts);
        stored.read(stored.getStrType(), letters.data());
      }
      return letters.substr(0, letters.find('\0'));
    });
  }

  Volume describe(const std::string& volume) const override {
    return withLibhdf5([&] { return volumeOf(file_->openDataSet(volume)); });
  }

  std::string read(const std::string& volume, int first, int count, Size size) const override {
    return withLibhdf5([&] {
      const H5::DataSet set = file_->openDataSet(volume);
      const SampleType type = volumeOf(set).type;
      const H5::PredType& sample = type == SampleType::UInt8    ? H5::PredType::NATIVE_UINT8
                                   : type == SampleType::UInt16 ? H5::PredType::NATIVE_UINT16
                                                                : H5::PredType::NATIVE_FLOAT;
      std::string bytes(count * size.pixels() * sample.getSize(), '\0');
      const std::array<hsize_t, 3> start{static_cast<hsize_t>(first), 0, 0};
      const std::array<hsize_t, 3> sides{static_cast<hsize_t>(count), static_cast<hsize_t>(size.height),
                                         static_cast<hsize_t>(size.width)};
      const H5::DataSpace part = set.getSpace();
      part.selectHyperslab(H5S_SELECT_SET, sides.data(), start.data());
      set.read(bytes.data(), sample, H5::DataSpace(3, sides.data()), part);
      return bytes;
    });
  }

 private:
  std::shared_ptr<H5::H5File> file_;
};

}  // namespace

std::unique_ptr<Hdf5File> openWithLibhdf5(const std::string& path) {
  return std::make_unique<LibraryHdf5File>(path);
}

}  // namespace cellreel
