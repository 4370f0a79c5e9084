package io.rocecm.ernic.map;

import io.rocecm.ernic.DmaMemory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * An entry of a send ring. The word for immediate data is written as zero.
 *
 * @param id 16 bits that come back in the completion
 */
public record WorkRequest(int id, long localAddress, int length, int opcode, long remoteAddress, int remoteKey) {
    public static final int BYTES = 64;
    public static final int WRITE = 0;
    public static final int SEND = 2;
    public static final int READ = 4;
    /** The most bytes that one request moves. */
    public static final int LONGEST = 8 << 20;
    /** Where in the entry a short SEND has its payload. */
    public static final int INLINE_OFFSET = 32;

    private static final int LONGEST_INLINE = 16;

    public static WorkRequest read(DmaMemory memory, long address) {
        ByteBuffer in = ByteBuffer.wrap(memory.read(address, BYTES)).order(ByteOrder.LITTLE_ENDIAN);
        return new WorkRequest(
                in.getInt() & 0xFFFF, in.getLong(), in.getInt(), in.getInt() & 0xFF, in.getLong(), in.getInt());
    }

    public WorkRequest withId(int value) {
        return new WorkRequest(value, localAddress, length, opcode, remoteAddress, remoteKey);
    }

    /** Whether the device takes the payload from the entry, and not from the local address. */
    public boolean isInline() {
        return opcode == SEND && length <= LONGEST_INLINE;
    }

    /** An inline payload is copied from the local address. */
    public void write(DmaMemory memory, long address) {
        ByteBuffer out = ByteBuffer.allocate(BYTES).order(ByteOrder.LITTLE_ENDIAN);
        out.putInt(id).putLong(localAddress).putInt(length).putInt(opcode);
        out.putLong(remoteAddress).putInt(remoteKey);
        if (isInline()) {
            out.put(INLINE_OFFSET, memory.read(localAddress, length));
        }
        memory.write(address, out.array());
        // On Arm a Java fence is too narrow to keep the doorbell from overtaking these writes. Reading back does.
        memory.readWord(address + BYTES - Integer.BYTES);
    }

    public static boolean hasFailed(int completion) {
        return completion >>> 24 != 0;
    }

    /** The word of the completion ring that answers this request. */
    public int completion(boolean failed) {
        return id | opcode << 16 | (failed ? 1 : 0) << 24;
    }
}
