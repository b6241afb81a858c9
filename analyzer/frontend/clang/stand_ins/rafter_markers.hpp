// How the stand-ins tell the extractor what their loops mean. extract/dispatch.c reads these calls; a run ignores them.
#pragma once

namespace rafter_marker {

enum { shared = 1, simd = 2, reordered = 4, approximate = 8 };

// The outermost `levels` of the library's loops in `body` run as `how` says.
template <class Body> decltype(auto) loops(const Body &body, int /*how*/, int /*levels*/) { return body(); }

// Whether `condition` is known to hold at all sizes.
inline bool always(bool /*condition*/) { return false; }

} // namespace rafter_marker
