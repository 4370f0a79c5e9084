package io.rocecm.codec;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A header or message: an immutable, thread-safe view of its bytes, so unknown codes and reserved bits are kept.
 *
 * <p>Two views are equal when they have the same layout and the same bytes. Arrays handed out are copies. A method that
 * takes a {@link Field} of another layer throws {@link IllegalArgumentException}. The protected members serve the
 * codec's own packages, and are not for subclasses elsewhere.
 */
public abstract class View {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private final Layout layout;
    private final byte[] bytes;
    private final int offset;

    /** Views {@code bytes} without copying; nothing may change them afterwards. */
    protected View(Layout layout, byte[] bytes, int offset) {
        this.layout = layout;
        this.bytes = bytes;
        this.offset = Objects.checkFromIndexSize(offset, layout.size(), bytes.length);
    }

    /** A builder that starts with every bit of this value. */
    public abstract AbstractBuilder<?, ?> toBuilder();

    public final Layout layout() {
        return layout;
    }

    /** The named fields, in wire order. */
    public final List<Field> fields() {
        return layout.fields();
    }

    /** A field of up to 64 bits, unsigned. */
    public final long get(Field field) {
        layout.requireOwn(field);
        return field.read(bytes, offset);
    }

    /** The bytes that a field touches. */
    public final byte[] getBytes(Field field) {
        layout.requireOwn(field);
        return field.readBytes(bytes, offset);
    }

    /** A field's value for people, with its unit or meaning. */
    public String show(Field field) {
        layout.requireOwn(field);
        return field.show(bytes, offset);
    }

    /** The bytes on the wire. */
    public final byte[] toBytes() {
        return Arrays.copyOfRange(bytes, offset, offset + layout.size());
    }

    /** Writes the bytes on the wire into {@code target}. */
    public final void copyTo(byte[] target, int targetOffset) {
        System.arraycopy(bytes, offset, target, targetOffset, layout.size());
    }

    /**
     * The fields, reserved ones too, in which a value of the same layout differs. Empty exactly when the two are equal.
     */
    public final List<Difference> diff(View other) {
        if (!layout.equals(other.layout)) {
            throw new IllegalArgumentException(
                    "cannot compare " + layout + " with " + other.layout + " field by field");
        }
        return layout.allFields().stream()
                .filter(field -> field.isNumber()
                        ? get(field) != other.get(field)
                        : !Arrays.equals(getBytes(field), other.getBytes(field)))
                .map(field -> new Difference(field, show(field), other.show(field)))
                .toList();
    }

    /** The layer's name, then a line for each named field and for any reserved bits that are set. */
    public final String describe() {
        return layout + "\n"
                + printed().stream()
                        .map(field -> "  " + field.name() + ": " + show(field) + "\n")
                        .collect(Collectors.joining());
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof View view
                && layout.equals(view.layout)
                && Arrays.equals(
                        bytes, offset, offset + layout.size(), view.bytes, view.offset, view.offset + layout.size());
    }

    @Override
    public final int hashCode() {
        return 31 * layout.name().hashCode() + Arrays.hashCode(toBytes());
    }

    @Override
    public final String toString() {
        return printed().stream()
                .map(field -> field.name() + "=" + show(field))
                .collect(Collectors.joining(", ", layout + "[", "]"));
    }

    protected final int getInt(Field field) {
        return (int) get(field);
    }

    /** Eight bytes of a longer field, after its first {@code skipped}. */
    protected final long getLong(Field field, int skipped) {
        return (long) LONGS.get(bytes, offset + field.offset() + skipped);
    }

    /** A header that lies in one of the fields. It shares these bytes. */
    protected final <T extends View> T getPart(Field field, BiFunction<byte[], Integer, T> view) {
        return view.apply(bytes, offset + field.offset());
    }

    protected final boolean isSet(Field field) {
        return get(field) != 0;
    }

    /** The start of {@code data}, as long as {@code length} says, or all of it if that says more than there is. */
    protected final byte[] getCounted(Field data, Field length) {
        return Arrays.copyOf(getBytes(data), Math.min(getInt(length), data.length()));
    }

    private List<Field> printed() {
        return layout.allFields().stream()
                .filter(field -> fields().contains(field) || !isZero(field))
                .toList();
    }

    private boolean isZero(Field field) {
        return field.isNumber() ? get(field) == 0 : Arrays.equals(getBytes(field), new byte[field.length()]);
    }
}
