package io.rocecm.iwarp.fsm;

import io.rocecm.iwarp.codec.Rtr;
import java.time.Duration;
import java.util.Set;

/**
 * An endpoint's side of the negotiation, and its time limits. The endpoint's builder explains each.
 *
 * @param rtrOffered empty unless we ask for peer-to-peer mode
 * @param maxReads the device's ceiling for both depths
 */
public record MpaSettings(
        int revision,
        boolean fallback,
        boolean crc,
        boolean markers,
        Set<Rtr> rtrOffered,
        Set<Rtr> rtrAccepted,
        boolean strict,
        int maxReads,
        int maxSegment,
        Times times) {
    /** How long each wait may last. */
    public record Times(Duration request, Duration reply, Duration decision, Duration close, Duration firstFpduDelay) {}
}
