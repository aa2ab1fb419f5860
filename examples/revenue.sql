-- Stores are in SQLite, sales in a CSV file, and products in a JSON file.
SELECT st.city, p.maker.country AS made_in, sum(s.quantity) AS items, sum(s.quantity * p.price) AS revenue
FROM shop.stores st
JOIN files.sales s ON s.store = st.id
JOIN files.products p USING (sku)
WHERE st.country = 'NO'
GROUP BY st.city, made_in
ORDER BY revenue DESC;
