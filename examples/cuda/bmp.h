// Saves a picture of one byte a pixel as a BMP file.
#pragma once

#include <cmath>
#include <cstdint>
#include <fstream>

// The first row of `pixels` is the bottom one. Shade 0 is black, and the others run from blue through white to orange.
inline bool saveBmp(const char *name, const unsigned char *pixels, uint32_t width, uint32_t height) {
  std::ofstream file(name, std::ios::binary);
  const uint32_t rowBytes = (width + 3) / 4 * 4, start = 54 + 256 * 4, dataBytes = rowBytes * height;
  const uint32_t onePlaneOfBytes = 1 | 8 << 16;
  file << "BM";
  for (uint32_t word : {start + dataBytes, 0u, start, 40u, width, height, onePlaneOfBytes, 0u, dataBytes, 0u, 0u, 0u, 0u})
    for (int shift = 0; shift < 32; shift += 8) file.put(word >> shift);

  for (int shade = 0; shade < 256; shade++) {
    // Blue, green and red each peak at a shade of their own.
    for (int peak : {95, 130, 165}) file.put(shade == 0 ? 0 : int(255 * exp(-pow((shade - peak) / 70.0, 2))));
    file.put(0);
  }
  for (uint32_t row = 0; row < height; row++)
    for (uint32_t column = 0; column < rowBytes; column++) file.put(column < width ? pixels[row * width + column] : 0);
  file.close();
  return file.good();
}
