#include "formats/texture_frame.h"

#include <array>

#include <fmt/core.h>

#include "formats/bytes.h"
#include "formats/checksum.h"
#include "formats/npy_header.h"

namespace kiln {
namespace {

using Word = std::uint32_t;

/// What each format calls a precision, with one channel and with four.
struct TexelNames {
    const char* numpy;
    const char* nrrd;
    std::array<Word, 2> dxgi;
    std::array<Word, 2> vulkan;
    std::array<Word, 2> unity;
};

const TexelNames& names_for(Precision precision) {
    static constexpr std::array<TexelNames, 4> kNames{{
        {"<f4", "float", {41, 2}, {100, 109}, {49, 52}},
        {"<f2", "", {54, 10}, {76, 97}, {45, 48}},
        {"<u2", "uint16", {56, 11}, {70, 91}, {21, 24}},
        {"|u1", "uint8", {61, 28}, {9, 37}, {5, 8}},
    }};
    return kNames.at(static_cast<std::size_t>(precision));
}

struct Texture {
    Encoding encoding;
    glm::uvec3 size;

    const TexelNames& names() const { return names_for(encoding.precision); }
    std::uint64_t bytes() const { return std::uint64_t{size.x} * size.y * size.z * encoding.texel_size(); }
};

void put_words(std::string& out, std::initializer_list<Word> words) {
    for (const Word word : words) put(out, word);
}

void pad(std::string& out, std::size_t multiple, char filler) {
    out.resize((out.size() + multiple - 1) / multiple * multiple, filler);
}

std::string array_header(const Texture& texture) {
    std::vector<std::size_t> shape{texture.size.z, texture.size.y, texture.size.x};
    if (texture.encoding.gradient) shape.push_back(texture.encoding.channels());
    return npy_header(texture.names().numpy, shape);
}

std::string nrrd_header(const Texture& texture, const Vec3& origin, double voxel_size) {
    const bool four = texture.encoding.gradient;
    const std::string directions = fmt::format("({0},0,0) (0,{0},0) (0,0,{0})", voxel_size);
    return fmt::format(
        "NRRD0004\ntype: {}\ndimension: {}\nspace dimension: 3\nsizes: {}{} {} {}\n"
        "space directions: {}{}\nkinds: {}domain domain domain\n"
        "endian: little\nencoding: raw\nspace origin: ({},{},{})\n\n",
        texture.names().nrrd, four ? 4 : 3, four ? "4 " : "", texture.size.x, texture.size.y, texture.size.z,
        four ? "none " : "", directions, four ? "4-vector " : "", origin.x, origin.y, origin.z);
}

std::string dds_header(const Texture& texture) {
    constexpr Word kFlags = 0x0082100F;  // Caps, height, width, pitch, pixel format, mip count and depth are set.
    constexpr Word kHasFourCc = 0x4;
    constexpr Word kComplexTexture = 0x1008;
    constexpr Word kVolume = 0x200000;
    constexpr Word kTexture3d = 4;
    const glm::uvec3 size = texture.size;
    std::string header = "DDS ";
    put_words(header, {124, kFlags, size.y, size.x, size.x * texture.encoding.texel_size(), size.z, 1});
    header.resize(76);
    put_words(header, {32, kHasFourCc});
    header += "DX10";
    header.resize(108);
    put_words(header, {kComplexTexture, kVolume, 0, 0, 0});
    put_words(header, {texture.names().dxgi.at(texture.encoding.gradient ? 1 : 0), kTexture3d, 0, 1, 0});
    return header;
}

/// Khronos's data format descriptor: one basic block, for linear RGBA.
std::string ktx2_descriptor(const Encoding& encoding) {
    constexpr Word kSignedFloat = 0xC0;
    constexpr std::array<Word, 4> kChannelIds{0, 1, 2, 15};
    const auto channels = static_cast<Word>(encoding.channels());
    const Word bits = 8 * size_of(encoding.precision);
    const bool integer = is_quantized(encoding.precision);
    const Word block_size = 24 + 16 * channels;
    std::string descriptor;
    put_words(descriptor, {4 + block_size, 0, block_size << 16 | 2, 0x00010101, 0, channels * bits / 8, 0});
    for (Word channel = 0; channel < channels; ++channel) {
        const Word type = kChannelIds.at(channel) | (integer ? 0 : kSignedFloat);
        put_words(descriptor,
                  {type << 24 | (bits - 1) << 16 | channel * bits, 0, integer ? 0 : std::bit_cast<Word>(-1.0F),
                   integer ? (Word{1} << bits) - 1 : std::bit_cast<Word>(1.0F)});
    }
    return descriptor;
}

std::string ktx2_header(const Texture& texture) {
    using namespace std::string_literals;
    constexpr Word kDescriptorOffset = 104;
    const Encoding& encoding = texture.encoding;
    std::string tail = ktx2_descriptor(encoding);
    const auto descriptor_size = static_cast<Word>(tail.size());
    const std::string writer = "KTXwriter\0sdfkiln\0"s;
    put(tail, static_cast<Word>(writer.size()));
    tail += writer;
    pad(tail, 4, '\0');
    const auto pairs_size = static_cast<Word>(tail.size() - descriptor_size);
    const std::uint64_t alignment = std::max(4, encoding.texel_size());
    const std::uint64_t level_offset = (kDescriptorOffset + tail.size() + alignment - 1) / alignment * alignment;

    std::string header = "\xABKTX 20\xBB\r\n\x1A\n";
    put_words(header,
              {texture.names().vulkan.at(encoding.gradient ? 1 : 0), static_cast<Word>(size_of(encoding.precision)),
               texture.size.x, texture.size.y, texture.size.z, 0, 1, 1, 0});
    put_words(header,
              {kDescriptorOffset, descriptor_size, kDescriptorOffset + descriptor_size, pairs_size, 0, 0, 0, 0});
    put(header, level_offset, texture.bytes(), texture.bytes());
    header += tail;
    header.resize(level_offset);
    return header;
}

std::string vf_header(const Texture& texture) {
    std::string header = "VF_F";
    put(header, glm::vec<3, std::uint16_t>(texture.size));
    return header;
}

/// Single quotes keep any name text in YAML, but cannot hold control characters or broken UTF-8.
std::string yaml_text(const std::string& text) {
    std::string quoted = "'";
    for (const char letter : text) {
        if (letter == '\'') quoted += letter;
        quoted += letter >= ' ' && letter <= '~' ? letter : '_';
    }
    return quoted + "'";
}

std::string asset_header(const Texture& texture, const std::string& name) {
    return fmt::format(R"(%YAML 1.1
%TAG !u! tag:unity3d.com,2011:
--- !u!117 &11700000
Texture3D:
  m_ObjectHideFlags: 0
  m_CorrespondingSourceObject: {{fileID: 0}}
  m_PrefabInstance: {{fileID: 0}}
  m_PrefabAsset: {{fileID: 0}}
  m_Name: {0}
  m_ImageContentsHash:
    serializedVersion: 2
    Hash: 00000000000000000000000000000000
  m_ForcedFallbackFormat: 4
  m_DownscaleFallback: 0
  m_IsAlphaChannelOptional: 0
  serializedVersion: 3
  m_ColorSpace: 0
  m_Format: {1}
  m_Width: {2}
  m_Height: {3}
  m_Depth: {4}
  m_MipCount: 1
  m_DataSize: {5}
  m_TextureSettings:
    serializedVersion: 2
    m_FilterMode: 1
    m_Aniso: 1
    m_MipBias: 0
    m_WrapU: 1
    m_WrapV: 1
    m_WrapW: 1
  m_UsageMode: 0
  m_IsReadable: 1
  image data: {5}
  _typelessdata: )",
                       yaml_text(Path(name).stem()), texture.names().unity.at(texture.encoding.gradient ? 1 : 0),
                       texture.size.x, texture.size.y, texture.size.z, texture.bytes());
}

std::string trailer_of(Format format) {
    if (format != Format::kAsset) return {};
    return "\n  m_StreamData:\n    serializedVersion: 2\n    offset: 0\n    size: 0\n    path: \n";
}

}  // namespace

TextureFrame texture_frame(const Encoding& encoding, const IndexBox& samples, double voxel_size,
                           const std::string& name) {
    const Texture texture{encoding, glm::uvec3(samples.size())};
    TextureFrame frame{{}, trailer_of(encoding.format)};
    switch (encoding.format) {
        case Format::kNpy:
            frame.header = array_header(texture);
            break;
        case Format::kNrrd:
            frame.header = nrrd_header(texture, Vec3(samples.begin) * voxel_size, voxel_size);
            break;
        case Format::kDds:
            frame.header = dds_header(texture);
            break;
        case Format::kKtx2:
            frame.header = ktx2_header(texture);
            break;
        case Format::kVf:
            frame.header = vf_header(texture);
            break;
        case Format::kAsset:
            frame.header = asset_header(texture, name);
            break;
        default:
            break;
    }
    return frame;
}

Bytes texels_in(Bytes file, const Encoding& encoding, const IndexBox& samples, const Path& path) {
    const std::size_t trailer = trailer_of(encoding.format).size();
    const std::size_t texel = encoding.texel_size() * expansion_of(encoding.format);
    require_intact(file.size() >= trailer && (file.size() - trailer) / texel >= std::size_t(samples.count()), path);
    return file.first(file.size() - trailer).last(samples.count() * texel);
}

void to_hex(Bytes bytes, std::byte* out) {
    const auto digit = [](unsigned value) { return static_cast<std::byte>(value + (value < 10 ? '0' : 'a' - 10)); };
    for (const std::byte byte : bytes) {
        *out++ = digit(std::to_integer<unsigned>(byte) >> 4);
        *out++ = digit(std::to_integer<unsigned>(byte) & 15);
    }
}

void from_hex(Bytes text, std::byte* out) {
    const auto value = [](std::byte digit) {
        const auto code = std::to_integer<unsigned>(digit);
        return (code & 15) + 9 * (code >> 6);
    };
    for (std::size_t at = 0; at + 1 < text.size(); at += 2)
        *out++ = static_cast<std::byte>(value(text[at]) << 4 | value(text[at + 1]));
}

}  // namespace kiln
