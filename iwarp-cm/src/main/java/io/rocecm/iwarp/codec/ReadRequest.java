package io.rocecm.iwarp.codec;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;

/** The body of a Read Request: copy {@code size} bytes from the receiver's source to the sender's sink. All unsigned. */
public record ReadRequest(int sinkStag, long sinkOffset, int size, int sourceStag, long sourceOffset) {
    static final int BYTES = 28;

    /** Empty unless the segment is a Read Request with a body of the right size. */
    public static Optional<ReadRequest> of(Segment segment) {
        if (!segment.is(RdmapOpcode.READ_REQUEST) || segment.payloadSize() != BYTES) {
            return Optional.empty();
        }
        ByteBuffer body = ByteBuffer.wrap(segment.payload());
        return Optional.of(
                new ReadRequest(body.getInt(), body.getLong(), body.getInt(), body.getInt(), body.getLong()));
    }

    public Segment toSegment() {
        ByteBuffer body = ByteBuffer.allocate(BYTES)
                .putInt(sinkStag)
                .putLong(sinkOffset)
                .putInt(size)
                .putInt(sourceStag)
                .putLong(sourceOffset);
        return Segment.message(RdmapOpcode.READ_REQUEST, 0, 0, body.array());
    }

    /** The Read Response that carries this data to the sink. */
    public Segment response(byte[] data) {
        return Segment.message(RdmapOpcode.READ_RESPONSE, sinkStag, sinkOffset, data);
    }

    List<FieldValue> fields() {
        return List.of(
                FieldValue.hex("sinkStag", sinkStag),
                FieldValue.address("sinkOffset", sinkOffset),
                FieldValue.number("readSize", size),
                FieldValue.hex("sourceStag", sourceStag),
                FieldValue.address("sourceOffset", sourceOffset));
    }
}
