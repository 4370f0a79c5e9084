package io.rocecm.capture.decode;

import io.rocecm.capture.file.CapturedFrame;
import io.rocecm.capture.match.PacketMatcher;
import io.rocecm.capture.packet.Dissector;
import io.rocecm.capture.packet.Packet;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Puts a capture's RDMA packets into words, and tells which connection each belongs to. Use one decoder
 * for each capture and give it every frame in order. It remembers about 100,000 connections. Not thread-safe.
 */
public final class Decoder {
    private final Dissector dissector = new Dissector();
    private final PacketMatcher matcher = new PacketMatcher();
    private final Conversations conversations = new Conversations(matcher.ledger);
    private final MpaDecoder mpa = new MpaDecoder(matcher.iwarp);
    private OptionalLong startNanos = OptionalLong.empty();

    /** Starts at the beginning of a capture. */
    public Decoder() {}

    /** The frame in words, or nothing if it is other traffic, or iWARP's SYN or bare acknowledgement. */
    public Optional<DecodedFrame> decode(CapturedFrame frame) {
        if (startNanos.isEmpty() && frame.hasTime()) {
            startNanos = OptionalLong.of(frame.timeNanos());
        }
        Packet packet = dissector.dissect(frame);
        mpa.forget();
        matcher.accept(packet);
        if (packet.kind() == Packet.Kind.TCP) {
            return mpa.decode(packet, startNanos.orElse(0));
        }
        return packet.isRdma()
                ? Optional.of(new DecodedFrame(
                        packet.copy(), conversations.of(packet), startNanos.orElse(0), null, conversations.flowQpn()))
                : Optional.empty();
    }
}
