#include "image/dds.h"

#include "base/cursor.h"
#include "image/decode.h"

enum { DDS_HEADER_BYTES = 128 };
enum {
    DDS_HAS_ALPHA = 1,
    DDS_ALPHA_ONLY = 2,
    DDS_HAS_CODE = 4,
    DDS_YUV = 0x200,
    DDS_LUMINANCE = 0x20000
};

static ofly_image *new_image(ofly_texels texels, uint64_t rows, uint64_t row_bytes, GError **error)
{
    if (rows && row_bytes > texels.size / rows)
        return ofly_fail_null(error, "an image of %ux%u pixels is cut short", texels.width,
                              texels.height);
    return ofly_image_new_checked(texels.width, texels.height, 4, texels.size, error);
}

static void decode_colors(const uint8_t *block, ofly_dxt kind, uint8_t out[16][4])
{
    uint8_t colors[4][4] = {[2][3] = 255, [3][3] = 255};
    for (int end = 0; end < 2; end++) {
        unsigned packed = ofly_load_u16(block + 2 * end);
        unsigned r = packed >> 11, g = packed >> 5 & 63, b = packed & 31;
        memcpy(colors[end], (uint8_t[]){r << 3 | r >> 2, g << 2 | g >> 4, b << 3 | b >> 2, 255}, 4);
    }
    bool four = kind > OFLY_DXT1 || ofly_load_u16(block) > ofly_load_u16(block + 2);
    for (int c = 0; c < 3; c++) {
        int a = colors[0][c], b = colors[1][c];
        colors[2][c] = four ? (2 * a + b) / 3 : (a + b) / 2;
        colors[3][c] = four ? (a + 2 * b) / 3 : 0;
    }
    if (!four && kind == OFLY_DXT1) colors[3][3] = 0;
    uint32_t picks = ofly_load_u32(block + 4);
    for (int i = 0; i < 16; i++) memcpy(out[i], colors[picks >> 2 * i & 3], 4);
}

static void decode_alphas(const uint8_t *block, ofly_dxt kind, uint8_t out[16][4])
{
    uint64_t bits = ofly_load_u64(block);
    int a = block[0], b = block[1], steps = a > b ? 7 : 5;
    uint8_t alphas[8] = {a, b, [7] = 255};
    for (int i = 1; i < steps; i++) alphas[i + 1] = ((steps - i) * a + i * b) / steps;
    for (int i = 0; i < 16; i++)
        out[i][3] =
            kind == OFLY_DXT3 ? (bits >> 4 * i & 15) * 17 : alphas[bits >> (16 + 3 * i) & 7];
}

ofly_image *ofly_dxt_decode(ofly_texels texels, ofly_dxt kind, GError **error)
{
    size_t block_bytes = kind > OFLY_DXT1 ? 16 : 8, width = texels.width, height = texels.height;
    ofly_image *image = new_image(texels, (height + 3) / 4, (width + 3) / 4 * block_bytes, error);
    const uint8_t *block = texels.bytes;
    for (size_t y = 0; image && y < height; y += 4) {
        for (size_t x = 0; x < width; x += 4, block += block_bytes) {
            uint8_t decoded[16][4];
            decode_colors(block + block_bytes - 8, kind, decoded);
            if (kind > OFLY_DXT1) decode_alphas(block, kind, decoded);
            for (size_t row = 0; row < MIN(4, height - y); row++) {
                uint8_t *out = image->pixels + 4 * ((y + row) * width + x);
                if (x + 4 <= width)
                    memcpy(out, (uint8_t *)decoded + 16 * row, 16); /* A fixed size is inlined. */
                else
                    memcpy(out, (uint8_t *)decoded + 16 * row, 4 * (width - x));
            }
        }
    }
    return image;
}

static void unpack_channel(uint8_t *out, const uint8_t *in, size_t count, uint32_t bytes,
                           uint32_t mask)
{
    int shift = mask ? __builtin_ctz(mask) : 0;
    uint64_t most = mask >> shift;
    if (!mask) {
        for (size_t i = 0; i < count; i++) out[4 * i] = 255;
    } else if (most == 255 && shift % 8 == 0 && (uint32_t)shift < 8 * bytes) {
        for (size_t i = 0; i < count; i++) out[4 * i] = in[i * bytes + shift / 8];
    } else {
        for (size_t i = 0; i < count; i++) {
            uint32_t pixel = 0;
            memcpy(&pixel, in + i * bytes, bytes);
            out[4 * i] = ((uint64_t)((pixel & mask) >> shift) * 255 + most / 2) / most;
        }
    }
}

ofly_image *ofly_pixels_decode(ofly_texels texels, ofly_pixel_format format, uint32_t alignment,
                               GError **error)
{
    size_t width = texels.width;
    size_t stride = (width * format.bytes + alignment - 1) / alignment * alignment;
    ofly_image *image = new_image(texels, texels.height, stride, error);
    for (size_t y = 0; image && y < texels.height; y++)
        for (int c = 0; c < 4; c++)
            unpack_channel(image->pixels + 4 * y * width + c, texels.bytes + y * stride, width,
                           format.bytes, format.masks[c]);
    return image;
}

bool ofly_is_dds(const void *bytes, size_t size)
{
    return size >= 4 && memcmp(bytes, "DDS ", 4) == 0;
}

ofly_image *ofly_dds_decode(const void *bytes, size_t size, GError **error)
{
    if (size < DDS_HEADER_BYTES) return ofly_fail_null(error, "the DDS header is cut short");
    const uint8_t *header = bytes, *code = header + 84;
    ofly_texels texels = {header + DDS_HEADER_BYTES, size - DDS_HEADER_BYTES,
                          ofly_load_u32(header + 16), ofly_load_u32(header + 12)};
    uint32_t flags = ofly_load_u32(header + 80);
    ofly_pixel_format format = {.bytes = ofly_load_u32(header + 88) / 8};
    /* OpenSceneGraph, whose files these are, takes DXT1 for opaque unless this flag is set. */
    if (flags & DDS_HAS_CODE && !(flags & DDS_HAS_ALPHA) && memcmp(code, "DXT1", 4) == 0)
        return ofly_dxt_decode(texels, OFLY_DXT1_OPAQUE, error);
    if (flags & DDS_HAS_CODE && memcmp(code, "DXT", 3) == 0 && code[3] >= '1' && code[3] <= '5')
        return ofly_dxt_decode(texels, OFLY_DXT1 + (code[3] - '0') / 2, error);
    if (flags & (DDS_HAS_CODE | DDS_YUV) || format.bytes < 1 || format.bytes > 4)
        return ofly_fail_null(error, "the DDS image is neither DXT1 to DXT5 nor plain pixels");
    memcpy(format.masks, header + 92, sizeof format.masks);
    if (flags & DDS_LUMINANCE) format.masks[1] = format.masks[2] = format.masks[0];
    if (!(flags & (DDS_HAS_ALPHA | DDS_ALPHA_ONLY))) format.masks[3] = 0;
    return ofly_pixels_decode(texels, format, 1, error);
}
