import com.opencsv.CSVReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.StringJoiner;

/** Reads CSV from standard input with OpenCSV's defaults, and prints each row as Base64 fields. */
public class ReadCsv {
  public static void main(String[] arguments) throws Exception {
    try (CSVReader reader = new CSVReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))) {
      for (String[] row : reader) {
        StringJoiner line = new StringJoiner(",");
        for (String field : row) {
          line.add(Base64.getEncoder().encodeToString(field.getBytes(StandardCharsets.UTF_8)));
        }
        System.out.println(line);
      }
    }
  }
}
