package io.rocecm.iwarp.codec;

import io.rocecm.iwarp.codec.MpaFrame.Kind;
import io.rocecm.iwarp.codec.Parsed.Fault;
import java.nio.ByteBuffer;
import java.util.HexFormat;

/**
 * Reads the request or the reply from the start of a stream that may be cut anywhere. A wrong key shows at its first
 * wrong byte, and a bad length as soon as the header is whole. Any revision is read. Not thread-safe.
 */
public final class MpaFrameReader {
    private final Kind expected;
    private final Gatherer frame = new Gatherer();

    public MpaFrameReader(Kind expected) {
        this.expected = expected;
    }

    /** Consumes bytes up to the frame's end at most. Once the result is malformed, it stays so. */
    public Parsed<MpaFrame> read(ByteBuffer input) {
        boolean headerWhole = frame.fill(input, MpaFrame.HEADER_SIZE);
        ByteBuffer header = frame.view();
        if (!expected.mayOpen(header)) {
            return new Parsed.Malformed<>(Fault.WRONG_KEY, wrongKey(header));
        }
        if (!headerWhole) {
            return new Parsed.Incomplete<>();
        }
        int length = MpaFrame.length(header);
        int least = MpaFrame.isEnhanced(header) ? EnhancedSetup.SIZE : 0;
        if (length < least || length > MpaFrame.MAX_PRIVATE_DATA) {
            return new Parsed.Malformed<>(
                    Fault.BAD_LENGTH,
                    "the private data length is " + length + ", but must be " + least + " to "
                            + MpaFrame.MAX_PRIVATE_DATA);
        }
        return frame.fill(input, MpaFrame.HEADER_SIZE + length)
                ? new Parsed.Complete<>(MpaFrame.of(expected, frame.take()))
                : new Parsed.Incomplete<>();
    }

    /** How many bytes of an unfinished frame it holds. */
    public int pending() {
        return frame.size();
    }

    private String wrongKey(ByteBuffer header) {
        Kind other = expected == Kind.REQUEST ? Kind.REPLY : Kind.REQUEST;
        byte[] key = new byte[Math.min(header.limit(), MpaFrame.KEY_SIZE)];
        header.get(0, key);
        String found =
                other.mayOpen(header) ? "'" + other.key() + "'" : HexFormat.of().formatHex(key);
        return "the stream opens with " + found + ", not with '" + expected.key() + "'";
    }
}
