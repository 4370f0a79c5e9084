package io.rocecm.capture.analysis.report;

/** Markup under construction. Templates are constants, and every value put into one is escaped. */
final class Html {
    private final StringBuilder markup = new StringBuilder();

    /** Appends the template, with each {@code {}} replaced by the text of the next value. */
    Html add(String template, Object... values) {
        int from = 0;
        for (Object value : values) {
            int hole = template.indexOf("{}", from);
            markup.append(template, from, hole);
            value.toString().codePoints().forEach(this::escape);
            from = hole + 2;
        }
        markup.append(template, from, template.length());
        return this;
    }

    private void escape(int character) {
        if (Character.isISOControl(character) || Character.getType(character) == Character.FORMAT) {
            markup.append("&#xfffd;");
        } else if (character > '~' || "&<>\"'".indexOf(character) >= 0) {
            markup.append("&#").append(character).append(';');
        } else {
            markup.append((char) character);
        }
    }

    @Override
    public String toString() {
        return markup.toString();
    }
}
