package io.rocecm.api.internal;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/**
 * The text of a user's file: UTF-8, or what its byte-order mark says. A module that uses this brings Commons IO.
 *
 * @param marked whether it has such a mark, and so is text even if it has zero bytes
 */
public record UserText(Reader reader, boolean marked) {
    public static UserText of(InputStream bytes) throws IOException {
        BOMInputStream in = BOMInputStream.builder()
                .setInputStream(bytes)
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get();
        return new UserText(
                new InputStreamReader(in, requireNonNullElse(in.getBOMCharsetName(), "UTF-8")), in.hasBOM());
    }
}
