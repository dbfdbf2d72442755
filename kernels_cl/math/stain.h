// From colour to haematoxylin density, and the threshold on it. All in integers.
#ifndef SCLPP_MATH_STAIN_H
#define SCLPP_MATH_STAIN_H

#include "math/portable.h"

MATH_BEGIN

/// The side of the squares that share a threshold, in pixels.
#define CELL 4
/// Halving the light adds this much density.
#define DENSITY_PER_HALVING 50

/// Inclusive bounds. Hue counts in steps of 2 degrees, and wraps round if its low bound is the greater.
typedef struct {  // NOLINT(modernize-use-using)
  u16 hue_low, hue_high;
  u16 saturation_low, saturation_high;
  u16 value_low, value_high;
} HsvGate;

/// In density.
typedef struct {  // NOLINT(modernize-use-using)
  /// Between the tissue and its nuclei.
  i32 threshold;
  /// The means below and above that.
  i32 pale;
  i32 dark;
} StainLevels;

/// HSV before its divisions: the hue is hue_by_chroma / chroma, and the saturation 255 chroma / value.
typedef struct {  // NOLINT(modernize-use-using)
  u16 hue_by_chroma;
  u16 chroma;
  u16 value;
} Hexcone;

MATH_FUNCTION Hexcone hexcone_of(u8 red, u8 green, u8 blue) {
  const u8 high = red > green ? red : green;
  const u8 low = red < green ? red : green;
  const u8 value = high > blue ? high : blue;
  const u16 chroma = (u16)(value - (low < blue ? low : blue));
  const u16 by_red = (u16)(green - blue + (green < blue ? 6 * chroma : 0));
  const u16 by_green = (u16)(2 * chroma + blue - red);
  const u16 by_blue = (u16)(4 * chroma + red - green);
  const Hexcone colour = {(u16)(30 * (value == red     ? by_red
                                      : value == green ? by_green
                                                       : by_blue)),
                          chroma, value};
  return colour;
}

/// Compares products, which fit 16 bits, and so agrees with the quotients rounded down.
MATH_FUNCTION bool passes_gate(Hexcone colour, HsvGate gate) {
  const u16 chroma = colour.chroma > 0 ? colour.chroma : 1;
  const u16 value = colour.value > 0 ? colour.value : 1;
  const u16 saturation = (u16)(255 * colour.chroma);
  const bool from_low = colour.hue_by_chroma >= (u16)(gate.hue_low * chroma);
  const bool to_high = colour.hue_by_chroma < (u16)((gate.hue_high + 1) * chroma);
  const bool wraps = gate.hue_low > gate.hue_high;
  return ((from_low & to_high) | (wraps & (from_low | to_high))) &
         (saturation >= (u16)(gate.saturation_low * value)) &
         (saturation < (u16)((gate.saturation_high + 1) * value)) & (colour.value >= gate.value_low) &
         (colour.value <= gate.value_high);
}

/// 256 log2(light + 8), and a constant: a float's bits, with a parabola across each octave. The 8 keeps the
/// noise of nearly black pixels down.
MATH_FUNCTION u16 log_light(u8 light) {
  const u16 linear = (u16)(bits_of((float)(light + 8)) >> 15);
  const u16 part = linear & 255;
  return (u16)(linear + ((u16)((u16)((u16)(part * (256 - part)) >> 5) * 11) >> 8));
}

/// Haematoxylin absorbs red, while eosin and blood absorb more blue than red: so this is red's optical
/// density less a quarter of blue's. It is at least 1 inside the gate, and 0 outside.
MATH_FUNCTION u8 haematoxylin(u8 red, u8 green, u8 blue, HsvGate gate) {
  const i16 quarters = (i16)(3 * log_light(255) - 4 * log_light(red) + log_light(blue));
  const u16 eighths = (u16)((quarters > 0 ? quarters : 0) >> 2);
  const u8 density = (u8)((u16)(eighths * (DENSITY_PER_HALVING / 2)) >> 7);
  return passes_gate(hexcone_of(red, green, blue), gate) ? (density > 1 ? density : 1) : 0;
}

/// Glass counts as pale tissue, or the threshold would sink beside it.
MATH_FUNCTION u8 cell_density(u32 sum, StainLevels levels) {
  const i32 mean = (i32)((sum + CELL * CELL / 2) / (CELL * CELL));
  const i32 least = levels.pale - ((levels.dark - levels.pale) >> 2);
  return (u8)(mean > least ? mean : least);
}

MATH_FUNCTION i32 lowest_threshold(StainLevels levels) {
  const i32 lowest = levels.threshold - ((levels.dark - levels.pale) >> 1);
  return lowest > 0 ? lowest : 0;
}

/// The slide's threshold, drawn towards the mean around a cell and moved with the darkest cell near it.
MATH_FUNCTION u8 local_threshold(i32 mean, i32 darkest, StainLevels levels) {
  const i32 moved = (3 * levels.threshold + 5 * mean + 2 * (darkest - levels.dark)) >> 3;
  const i32 lowest = lowest_threshold(levels);
  return (u8)(moved < lowest ? lowest : moved > 255 ? 255 : moved);
}

MATH_END

#endif
