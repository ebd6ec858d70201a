"""Draw a learnt table beside the proved strategy."""


def table_picture(table, takes, winning, mistaken):
    """Return (text, svg): a row for each pile, with a note beside the `mistaken` ones."""
    rows = [["pile", *(f"take {take}" for take in takes), "wins", ""]]
    for pile, right in winning.items():
        values = [f"{float(table.get((pile, t), 0)):+.2f}" if t <= pile else "" for t in takes]
        wins = ",".join(map(str, right)) or "none"
        rows.append([str(pile), *values, wins, "WRONG" if pile in mistaken else ""])
    text = "\n".join("".join(cell[:8].rjust(9) for cell in row).rstrip() for row in rows)

    width, height = 58 * len(rows[0]), 22 * len(rows) + 4
    parts = [f'<rect width="{width}" height="{height}" fill="#ffffff"/>']
    for down, row in enumerate(rows):
        for across, cell in enumerate(row):
            x, y = 58 * across, 22 * down
            if fill := {"+": "#bfdbfe", "-": "#fed7aa"}.get(cell[:1]):
                parts.append(
                    f'<rect x="{x + 1}" y="{y + 1}" width="56" height="20" fill="{fill}"/>'
                )
            parts.append(f'<text x="{x + 29}" y="{y + 16}">{cell[:8]}</text>')
    return text, (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        f'font-family="sans-serif" font-size="13" text-anchor="middle" fill="#111111">'
        f"{''.join(parts)}</svg>"
    )
