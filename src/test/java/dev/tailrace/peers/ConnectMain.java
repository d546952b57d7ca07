package dev.tailrace.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.storage.Converter;
import org.apache.kafka.connect.transforms.Transformation;

/** Reads messages as a sink of Kafka Connect would, on Debezium's class path. Each line of the file is a key, a tab, and a value. */
public final class ConnectMain {
    private ConnectMain() {}

    @SuppressWarnings("unchecked") // It takes any kind of record.
    public static void main(String[] arguments) throws Exception {
        Converter converter = Class.forName("org.apache.kafka.connect.json.JsonConverter")
                .asSubclass(Converter.class)
                .getConstructor()
                .newInstance();
        converter.configure(Map.of(), false);
        Transformation<SinkRecord> unwrap = Class.forName("io.debezium.transforms.ExtractNewRecordState")
                .asSubclass(Transformation.class)
                .getConstructor()
                .newInstance();
        unwrap.configure(Map.of("add.fields", "op,table"));
        for (String message : Files.readAllLines(Path.of(arguments[0]))) {
            List<SchemaAndValue> parts = Stream.of(message.split("\t", 2))
                    .map(json -> converter.toConnectData("t", json.getBytes(UTF_8)))
                    .toList();
            SinkRecord row = unwrap.apply(new SinkRecord(
                    "t",
                    0,
                    parts.get(0).schema(),
                    parts.get(0).value(),
                    parts.get(1).schema(),
                    parts.get(1).value(),
                    0));
            System.out.println("row " + row.key() + " " + row.value());
        }
    }
}
