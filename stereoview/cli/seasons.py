import calendar

from stereoview.cli.flags import Files, Level, Output
from stereoview.cli.opening import data_of, read_ungridded
from stereoview.cli.periods import SelectionFlags
from stereoview.cli.results import AsJson, print_json, print_table, progress_bar
from stereoview.data.sources import find_files
from stereoview.files import check_output


def seasons(
    files: Files,
    /,
    *,
    output: Output = None,
    level: Level = None,
    as_json: AsJson = False,
    selection: SelectionFlags = None,
) -> None:
    """Count how often the event is seen in each month of the year.

    Example: `stereoview seasons counts.csv --level 100000`

    Parameters
    ----------
    output
        A .csv file for the table.
    """
    data = data_of(files, None, None, selection)
    if output:
        check_output(output, (".csv",), find_files(data.paths))
    from stereoview.analysis import periodicity
    from stereoview.data.quantity import number_text
    from stereoview.data.writing import write_csv

    values = read_ungridded(data)
    with progress_bar("Counting"):
        table = periodicity.seasons(values, level=level)  # type: ignore[arg-type]
    if output:
        write_csv(table, output)
    if as_json:
        print_json(table)
    elif output:
        print(output)
    else:
        event = f"{number_text(table.attrs['level'])} {values.attrs.get('units', '')}".strip()
        print(f"The share of the values that reach {event}, and the years in which any did.\n")
        names = [calendar.month_name[month] for month in table.month]
        print_table(table.assign(month=names, share=table.share.map("{:.1%}".format)))
