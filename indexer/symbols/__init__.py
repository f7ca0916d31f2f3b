"""The C++ symbols of the library, and their uses in the samples."""
