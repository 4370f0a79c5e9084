package io.rocecm.codec;

import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.function.Function;

/**
 * A value read from the wire, or why there is none. Decoders return this so that a bad packet costs no exception.
 *
 * @param <T> the value
 */
public sealed interface Decoded<T> {
    /** The bytes were decoded. */
    record Ok<T>(T value) implements Decoded<T> {}

    /** The bytes were refused. */
    record Failure<T>(DecodeError error) implements Decoded<T> {}

    /**
     * The value, for bytes that are known to be good.
     *
     * @throws NoSuchElementException with the error's text, if there is none
     */
    default T orElseThrow() {
        if (this instanceof Failure<T> failure) {
            throw new NoSuchElementException(failure.error().toString());
        }
        return ((Ok<T>) this).value();
    }

    /** The value, for a caller that does not need to know why it is missing. */
    default Optional<T> toOptional() {
        return this instanceof Ok<T> ok ? Optional.of(ok.value()) : Optional.empty();
    }

    /** Decodes further, keeping the first failure. */
    default <U> Decoded<U> flatMap(Function<? super T, Decoded<U>> next) {
        return this instanceof Failure<T> failure ? new Failure<>(failure.error()) : next.apply(orElseThrow());
    }
}
