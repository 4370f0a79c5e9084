package io.rocecm.ernic.internal;

import io.rocecm.ernic.DmaMemory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * An entry of a send ring. The words for an inline payload and for immediate data are written as zeros.
 *
 * @param id 16 bits that come back in the completion
 */
public record WorkRequest(int id, long localAddress, int length, int opcode, long remoteAddress, int remoteKey) {
    public static final int BYTES = 64;
    public static final int SEND = 2;

    public static WorkRequest read(DmaMemory memory, long address) {
        ByteBuffer in = ByteBuffer.wrap(memory.read(address, BYTES)).order(ByteOrder.LITTLE_ENDIAN);
        return new WorkRequest(
                in.getInt() & 0xFFFF, in.getLong(), in.getInt(), in.getInt() & 0xFF, in.getLong(), in.getInt());
    }

    public void write(DmaMemory memory, long address) {
        ByteBuffer out = ByteBuffer.allocate(BYTES).order(ByteOrder.LITTLE_ENDIAN);
        out.putInt(id).putLong(localAddress).putInt(length).putInt(opcode);
        memory.write(address, out.putLong(remoteAddress).putInt(remoteKey).array());
    }

    public static boolean hasFailed(int completion) {
        return completion >>> 24 != 0;
    }

    /** The word of the completion ring that answers this request. */
    public int completion(boolean failed) {
        return id | opcode << 16 | (failed ? 1 : 0) << 24;
    }
}
