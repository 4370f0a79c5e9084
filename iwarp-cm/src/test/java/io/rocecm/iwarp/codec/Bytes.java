package io.rocecm.iwarp.codec;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;

/** Bytes for tests. */
public final class Bytes {
    public static final String REQUEST_KEY = "4d504120494420526571204672616d65";
    public static final String REPLY_KEY = "4d504120494420526570204672616d65";

    private Bytes() {}

    public static byte[] bytes(String hex) {
        return HexFormat.of().parseHex(hex.replace(" ", ""));
    }

    public static ByteBuffer buffer(String hex) {
        return ByteBuffer.wrap(bytes(hex));
    }

    public static Segment segment(String hex) {
        return value(Segment.parse(buffer(hex)));
    }

    public static MpaFrame request(String hexBehindKey) {
        return value(new MpaFrameReader(MpaFrame.Kind.REQUEST).read(buffer(REQUEST_KEY + hexBehindKey)));
    }

    public static MpaFrame reply(String hexBehindKey) {
        return value(new MpaFrameReader(MpaFrame.Kind.REPLY).read(buffer(REPLY_KEY + hexBehindKey)));
    }

    public static byte[] stream(Framing framing, List<Segment> segments) {
        FpduWriter writer = new FpduWriter(framing);
        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        segments.forEach(segment -> stream.writeBytes(writer.write(segment)));
        return stream.toByteArray();
    }

    public static <T> T value(Parsed<T> parsed) {
        if (parsed instanceof Parsed.Complete<T> complete) {
            return complete.value();
        }
        throw new AssertionError("not complete: " + parsed);
    }
}
