package io.rocecm.codec;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;

/**
 * The one definition of a wire field: reading, writing, printing and comparing all come from it.
 *
 * <p>A field of up to 64 bits is a number. Any field made of whole bytes can also be read and written as bytes. The
 * methods that take an array work in place, so a scanner can use them on its own buffer; {@link #read} allocates nothing.
 *
 * @param layer the name of the header or message that holds the field
 * @param name the name of its accessor
 * @param position bits from the most significant bit of the header's first byte
 * @param width bits
 * @param order byte order; a little-endian field is made of whole bytes
 * @param format how the value is shown to people
 */
public record Field(String layer, String name, int position, int width, ByteOrder order, Format format) {
    private static final VarHandle WINDOW = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    public Field {
        boolean wholeBytes = position % 8 == 0 && width % 8 == 0;
        boolean fitsLong = position % 8 + width <= Long.SIZE;
        if (position < 0 || width < 1 || !(wholeBytes || (fitsLong && order.equals(ByteOrder.BIG_ENDIAN)))) {
            throw new IllegalArgumentException(layer + " " + name + " cannot be " + width + " bits at bit " + position);
        }
    }

    /** The index, within its header, of the first byte that the field touches. */
    public int offset() {
        return position >> 3;
    }

    /** How many bytes the field touches. */
    public int length() {
        return ((position & 7) + width + 7) >> 3;
    }

    /** Whether the field can be read and written as a {@code long}. */
    public boolean isNumber() {
        return width <= Long.SIZE;
    }

    /** Reads the field, unsigned, from the header that starts at {@code headerOffset}. */
    public long read(byte[] bytes, int headerOffset) {
        requireNumber();
        long window = load(bytes, headerOffset + offset());
        return isBigEndian() ? window << (position & 7) >>> (Long.SIZE - width) : Long.reverseBytes(window) & mask();
    }

    /** Like {@link #read}, for a field of up to 32 bits. A 32-bit field may come out negative. */
    public int readInt(byte[] bytes, int headerOffset) {
        return (int) read(bytes, headerOffset);
    }

    /** Copies the bytes that the field touches. */
    public byte[] readBytes(byte[] bytes, int headerOffset) {
        int start = Objects.checkFromIndexSize(headerOffset + offset(), length(), bytes.length);
        return Arrays.copyOfRange(bytes, start, start + length());
    }

    /**
     * Writes the field and leaves its neighbours alone.
     *
     * @throws IllegalArgumentException if the value does not fit
     */
    public void write(byte[] bytes, int headerOffset, long value) {
        check(value);
        int start = headerOffset + offset();
        // Byte by byte, since a wide load just after narrow stores would stall.
        long kept = loadBytewise(bytes, start) & ~inWindow(mask());
        store(bytes, start, kept | inWindow(value & mask()));
    }

    /**
     * Writes {@code value} at the start of the field and zeros after it.
     *
     * @throws IllegalArgumentException if the value is too long, or the field is not made of whole bytes
     */
    public void writeBytes(byte[] bytes, int headerOffset, byte[] value) {
        if (width != length() * 8) {
            throw new IllegalArgumentException(this + " is a number of " + width + " bits, not bytes");
        }
        if (value.length > length()) {
            throw new IllegalArgumentException(this + " holds 0 to " + length() + " bytes, not " + value.length);
        }
        int start = headerOffset + offset();
        System.arraycopy(value, 0, bytes, start, value.length);
        Arrays.fill(bytes, start + value.length, start + length(), (byte) 0);
    }

    /**
     * Refuses a value that does not fit. A 32-bit field takes any {@code int}, and a 64-bit field any {@code long}.
     *
     * @throws IllegalArgumentException naming the field, the value and the range
     */
    public void check(long value) {
        requireNumber();
        if ((value & ~mask()) != 0 && !(width == Integer.SIZE && value == (int) value)) {
            throw new IllegalArgumentException(this + " must be 0 to " + mask() + ", not " + value);
        }
    }

    /** The field's value for people, with its unit or meaning. */
    public String show(byte[] bytes, int headerOffset) {
        return format.show(this, bytes, headerOffset);
    }

    @Override
    public String toString() {
        return layer + " " + name;
    }

    private void requireNumber() {
        if (!isNumber()) {
            throw new IllegalArgumentException(this + " is " + length() + " bytes, not a number");
        }
    }

    /** The eight bytes from the field's first on. One load is much cheaper than a loop, to run and to compile. */
    private long load(byte[] bytes, int start) {
        return start <= bytes.length - Long.BYTES ? (long) WINDOW.get(bytes, start) : loadBytewise(bytes, start);
    }

    private long loadBytewise(byte[] bytes, int start) {
        long window = 0;
        for (int i = 0; i < length(); i++) {
            window |= (bytes[start + i] & 0xFFL) << (56 - 8 * i);
        }
        return window;
    }

    /** Touches only the field's own bytes, since another thread may own their neighbours. */
    private void store(byte[] bytes, int start, long window) {
        for (int i = 0; i < length(); i++) {
            bytes[start + i] = (byte) (window >>> (56 - 8 * i));
        }
    }

    private long inWindow(long value) {
        return isBigEndian() ? value << (Long.SIZE - width) >>> (position & 7) : Long.reverseBytes(value);
    }

    private boolean isBigEndian() {
        return order.equals(ByteOrder.BIG_ENDIAN);
    }

    private long mask() {
        return -1L >>> (Long.SIZE - width);
    }
}
