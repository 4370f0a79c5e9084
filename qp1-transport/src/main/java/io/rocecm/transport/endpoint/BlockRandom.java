package io.rocecm.transport.endpoint;

import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.random.RandomGenerator;

/** {@link SecureRandom}'s bytes, drawn in blocks, since each call to it costs far more than a byte does. For one thread. */
@SuppressWarnings("ByteBufferBackingArray") // It is allocated here.
public final class BlockRandom implements RandomGenerator {
    private static final int BLOCK_BYTES = 1024;

    private final SecureRandom source = new SecureRandom();
    private final ByteBuffer block = ByteBuffer.allocate(BLOCK_BYTES).position(BLOCK_BYTES);

    @Override
    public int nextInt() {
        if (!block.hasRemaining()) {
            source.nextBytes(block.clear().array());
        }
        return block.getInt();
    }

    @Override
    public long nextLong() {
        return (long) nextInt() << Integer.SIZE | Integer.toUnsignedLong(nextInt());
    }
}
