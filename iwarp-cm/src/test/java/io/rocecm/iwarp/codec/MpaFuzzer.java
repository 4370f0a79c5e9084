package io.rocecm.iwarp.codec;

import io.rocecm.api.PrivateData;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The Jazzer target: no stream makes the codec throw, where it is cut changes nothing, and what was read can be written
 * back. The first byte chooses the framing and the frame, and the second the size of the pieces.
 */
public final class MpaFuzzer {
    private static final MpaFrame OFFER = MpaFrame.request(
            false, true, Optional.of(new EnhancedSetup(true, Set.of(Rtr.READ), 8, 8)), PrivateData.EMPTY);

    private MpaFuzzer() {}

    /** The corpus starts empty: {@code mpa.dict} has the pieces. */
    public static void fuzzerInitialize() throws IOException {
        Files.createDirectories(Path.of("corpus"));
    }

    public static void fuzzerTestOneInput(byte[] input) {
        if (input.length >= 2) {
            byte[] stream = Arrays.copyOfRange(input, 2, input.length);
            require(read(input[0], stream, stream.length).equals(read(input[0], stream, 1 + (input[1] & 0xFF))));
        }
    }

    /** Everything that the stream yields, in words. */
    static List<String> read(int mode, byte[] stream, int pieceSize) {
        Framing framing = new Framing((mode & 1) != 0, (mode & 2) != 0);
        MpaFrameReader frames = new MpaFrameReader((mode & 4) != 0 ? MpaFrame.Kind.REPLY : MpaFrame.Kind.REQUEST);
        boolean framePending = (mode & 8) != 0;
        // Starting just short of a marker lets small inputs reach one.
        FpduReader fpdus = new FpduReader(framing, (512 - 4 * ((mode >> 4) & 0xF)) % 512);
        SegmentOrder order = new SegmentOrder();
        List<String> seen = new ArrayList<>();
        for (int at = 0; at < stream.length; at += pieceSize) {
            ByteBuffer piece = ByteBuffer.wrap(stream, at, Math.min(pieceSize, stream.length - at));
            while (piece.hasRemaining()) {
                Parsed<?> parsed = framePending ? frames.read(piece) : fpdus.read(piece);
                if (parsed instanceof Parsed.Malformed<?> bad) {
                    seen.add(bad.fault().name());
                    if (framePending || fpdus.isLost()) {
                        return seen;
                    }
                } else if (parsed instanceof Parsed.Complete<?> done && done.value() instanceof MpaFrame frame) {
                    require(Arrays.equals(frame.toBytes(), Arrays.copyOf(stream, frame.size())));
                    seen.add(frame + " " + new Negotiation(OFFER, frame).violations());
                    framePending = false;
                } else if (parsed instanceof Parsed.Complete<?> done && done.value() instanceof Segment segment) {
                    seen.add(segment + " " + order.check(segment) + " " + Rtr.of(segment));
                    writeBack(framing, fpdus.offset(), segment);
                }
            }
        }
        return seen;
    }

    private static void writeBack(Framing framing, long offset, Segment segment) {
        FpduWriter writer = new FpduWriter(framing, offset);
        FpduReader reader = new FpduReader(framing, offset);
        for (Segment part : segment.split(600)) {
            require(Bytes.value(reader.read(ByteBuffer.wrap(writer.write(part))))
                    .equals(part));
        }
        Terminate complaint = Terminate.of(TerminateCause.DDP_NO_BUFFER, segment);
        require(complaint.segmentLength().orElseThrow() == segment.size());
        require(complaint.faultySegment().isPresent());
    }

    private static void require(boolean holds) {
        if (!holds) {
            throw new AssertionError("the codec contradicts itself");
        }
    }
}
