//! A stand-in for the HSA runtime whose one GPU is hiprun's emulator.
