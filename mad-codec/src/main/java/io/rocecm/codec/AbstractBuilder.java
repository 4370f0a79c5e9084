package io.rocecm.codec;

/**
 * What the builders of all {@link View}s share. A builder is for one thread, and can be used again after it has built.
 *
 * <p>Every setter throws {@link IllegalArgumentException} at once, naming the field, the value and the range.
 *
 * @param <T> the value built
 * @param <B> the builder itself
 */
public abstract class AbstractBuilder<T extends View, B extends AbstractBuilder<T, B>> {
    private final Layout layout;
    private final byte[] bytes;

    /** Starts from {@code bytes}, which the builder then owns. */
    protected AbstractBuilder(Layout layout, byte[] bytes) {
        this.layout = layout;
        this.bytes = bytes;
    }

    /** The value as set so far. */
    public abstract T build();

    /** Sets a field of up to 64 bits, named or reserved. */
    public final B set(Field field, long value) {
        layout.requireOwn(field);
        field.write(bytes, 0, value);
        return self();
    }

    /** Sets a field of one bit. */
    public final B set(Field field, boolean value) {
        return set(field, value ? 1 : 0);
    }

    /** Sets a field made of whole bytes, filling the rest of it with zeros. */
    public final B set(Field field, byte[] value) {
        layout.requireOwn(field);
        field.writeBytes(bytes, 0, value);
        return self();
    }

    /** A copy of the bytes, for {@link #build}. */
    protected final byte[] snapshot() {
        return bytes.clone();
    }

    @SuppressWarnings("unchecked")
    private B self() {
        return (B) this;
    }
}
