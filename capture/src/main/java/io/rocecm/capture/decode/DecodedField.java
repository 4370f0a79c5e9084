package io.rocecm.capture.decode;

import java.util.Optional;

/**
 * One field of a packet.
 *
 * @param name as in the codec; reserved bits that are set appear as {@code reserved@BYTE.BIT}
 * @param value for programs: a {@link Boolean} for a flag, a {@link Long} for a number of up to 32 bits, and otherwise a
 *     {@link String} that holds an address or lower-case hex
 * @param text for people, with the unit or meaning; plain ASCII whatever the packet holds
 */
public record DecodedField(String name, Object value, String text) {
    /** The words that explain a code, such as {@code 1024 bytes} for an MTU of 3. */
    public Optional<String> meaning() {
        return meaningIn(text);
    }

    static Optional<String> meaningIn(String text) {
        return text.endsWith(")")
                ? Optional.of(text.substring(text.indexOf('(') + 1, text.length() - 1))
                : Optional.empty();
    }
}
