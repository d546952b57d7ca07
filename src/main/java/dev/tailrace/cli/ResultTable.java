package dev.tailrace.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.text.StringEscapeUtils;

/** Prints a file of JSON rows as a table. It reads the file twice, so that no row is held. */
final class ResultTable {
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
            .build();
    private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

    private final int[] widths;
    private final Writer out;

    private ResultTable(List<String> columns, Writer out) {
        this.widths = columns.stream().mapToInt(ResultTable::width).toArray();
        this.out = out;
    }

    static void print(List<String> columns, Path rows, Writer out) throws IOException {
        ResultTable table = new ResultTable(columns, out);
        long count = 0;
        try (MappingIterator<JsonNode> all = JSON.readerFor(JsonNode.class).readValues(rows.toFile())) {
            for (; all.hasNext(); count++) {
                table.widen(cells(all.next()));
            }
        }
        table.rule();
        table.line(columns);
        table.rule();
        try (MappingIterator<JsonNode> all = JSON.readerFor(JsonNode.class).readValues(rows.toFile())) {
            while (all.hasNext()) {
                table.line(cells(all.next()));
            }
        }
        table.rule();
        out.write(count + (count == 1 ? " row\n" : " rows\n"));
    }

    private void widen(List<String> cells) {
        Arrays.setAll(widths, column -> Math.max(widths[column], width(cells.get(column))));
    }

    private void rule() throws IOException {
        out.write(IntStream.of(widths).mapToObj(width -> "-".repeat(width + 2)).collect(joining("+", "+", "+\n")));
    }

    private void line(List<String> cells) throws IOException {
        out.write(IntStream.range(0, widths.length)
                .mapToObj(column -> cells.get(column) + " ".repeat(widths[column] - width(cells.get(column))))
                .collect(joining(" | ", "| ", " |\n")));
    }

    /** A value must not move the terminal's cursor. */
    private static List<String> cells(JsonNode row) throws IOException {
        List<String> cells = new ArrayList<>();
        for (JsonNode value : row) {
            String text = value.isNull() ? "NULL" : value.isTextual() ? value.asText() : JSON.writeValueAsString(value);
            cells.add(CONTROL.matcher(text)
                    .replaceAll(control -> Matcher.quoteReplacement(
                            StringEscapeUtils.escapeJava(control.group()).replace("\u007f", "\\u007F"))));
        }
        return cells;
    }

    private static int width(String text) {
        return text.codePointCount(0, text.length());
    }
}
